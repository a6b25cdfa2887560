//! Groups the candidates by the slice that they need, and says how likely each slice is to hang.

use std::collections::BTreeMap;

use deadlock_synch_graph::{Candidate, CandidateKind, ClassId, PointId, PointKind};
use rustc_hash::FxHashMap;

use super::{Planner, sorted};

/// A group of at most this many spawned classes is searched as a whole, from its real start-up.
const WHOLE_GROUP: usize = 12;
/// The most classes that join a waiter to answer it.
const MAX_ENABLERS: usize = 4;

/// Candidates that share their searches.
pub(crate) struct Topic {
    pub members: Vec<ClassId>,
    /// The members have nothing to do with any other class.
    pub is_whole: bool,
    pub candidates: Vec<usize>,
    pub promise: Promise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Promise {
    Remote,
    Low,
    Fair,
    High,
}

impl Planner<'_> {
    pub fn topics(&self, candidates: &[Candidate]) -> Vec<Topic> {
        if !self.graph.program.systems.is_empty() {
            return self.system_topics(candidates);
        }
        let groups = self.graph.groups();
        let group_of: FxHashMap<ClassId, &Vec<ClassId>> = groups
            .iter()
            .flat_map(|group| group.iter().map(move |class| (*class, group)))
            .collect();
        let models = self.models();
        let mut topics: BTreeMap<(bool, Vec<ClassId>), Topic> = BTreeMap::new();
        for (index, candidate) in candidates.iter().enumerate() {
            let own = candidate
                .classes
                .iter()
                .filter_map(|class| group_of.get(class));
            let mut related = sorted(own.flat_map(|group| group.iter().copied()));
            related.retain(|class| {
                !candidate
                    .classes
                    .iter()
                    .any(|own| self.are_rivals(*own, *class))
            });
            let is_whole = self.is_small(&related);
            let slices = if is_whole {
                vec![related]
            } else {
                self.narrow(candidate)
            };
            for members in slices.into_iter().filter(|members| !members.is_empty()) {
                let model =
                    |class: &ClassId| *models.get(class).filter(|_| !is_whole).unwrap_or(class);
                let key = (is_whole, sorted(members.iter().map(model)));
                let is_model = key.1 == members;
                let topic = topics.entry(key).or_insert(Topic {
                    members: members.clone(),
                    is_whole,
                    candidates: Vec::new(),
                    promise: if is_whole {
                        Promise::Fair
                    } else {
                        Promise::Remote
                    },
                });
                if is_model {
                    topic.members = members;
                }
                topic.candidates.push(index);
                topic.promise = topic.promise.max(self.promise(candidate));
            }
        }
        // A group this small is cheap to run, and a run needs no value that value flow has lost.
        for group in groups.iter().filter(|group| self.is_small(group)) {
            if group.iter().any(|class| self.graph.is_service(*class))
                && !topics.keys().any(|key| key.0 && key.1.contains(&group[0]))
            {
                let topic = Topic {
                    members: group.clone(),
                    is_whole: true,
                    candidates: Vec::new(),
                    promise: Promise::Remote,
                };
                topics.insert((true, group.clone()), topic);
            }
        }
        topics.into_values().collect()
    }

    fn is_small(&self, group: &[ClassId]) -> bool {
        group
            .iter()
            .filter(|class| self.graph.class(**class).site().is_some())
            .count()
            <= WHOLE_GROUP
    }

    /// Whether they start in two modules of one name, which one node cannot both load.
    fn are_rivals(&self, a: ClassId, b: ClassId) -> bool {
        let program = self.graph.program;
        let home = |class| {
            Some(
                program
                    .function(self.graph.class(class).site()?.function)
                    .module,
            )
        };
        home(a)
            .zip(home(b))
            .is_some_and(|(a, b)| a != b && program.module(a).name == program.module(b).name)
    }

    /// For each server, the first in the source with the same modules and waits.
    fn models(&self) -> FxHashMap<ClassId, ClassId> {
        let mut first = FxHashMap::default();
        let mut models = FxHashMap::default();
        let mut classes: Vec<ClassId> = self.graph.class_ids().collect();
        classes.sort_by_key(|class| self.graph.class(*class).site());
        for class in classes {
            let points = || self.graph.points_of(class).map(|(_, point)| point);
            if points().any(|point| point.kind == PointKind::Serve) {
                let places = sorted(
                    points()
                        .filter(|point| point.waits())
                        .map(|point| point.blame),
                );
                let described = self.graph.class(class);
                let key = (&described.homes, &described.names, places);
                models.insert(class, *first.entry(key).or_insert(class));
            }
        }
        models
    }

    /// Real cycles are short, and a request names its target where a receive only suggests one.
    fn promise(&self, candidate: &Candidate) -> Promise {
        let graph = self.graph;
        let is_request = |id: &PointId| graph.point(*id).kind.is_request();
        let is_receive = |id: &PointId| graph.point(*id).kind.is_receive();
        let (waiter, awaited) = (candidate.classes[0], &candidate.classes[1..]);
        if candidate.kind == CandidateKind::Starvation {
            let is_helper =
                |class: &ClassId| !graph.is_service(*class) && graph.is_spawned_by(*class, waiter);
            let defers = |class: &ClassId| {
                graph
                    .points_of(*class)
                    .any(|(_, point)| graph.context(point.context).keeps_handle)
            };
            return match &candidate.waits[0] {
                waits
                    if waits.iter().any(is_receive)
                        && awaited.len() <= 2
                        && awaited.iter().all(is_helper) =>
                {
                    Promise::Low
                }
                waits if waits.iter().any(is_request) && awaited.iter().any(defers) => Promise::Low,
                _ => Promise::Remote,
            };
        }
        let vague = candidate
            .waits
            .iter()
            .filter(|waits| waits.iter().all(is_receive));
        let has_request = candidate.waits.iter().flatten().any(is_request);
        match candidate.classes.len().max(2) + vague.count().min(1) + usize::from(!has_request) {
            2 => Promise::High,
            3 => Promise::Fair,
            4 => Promise::Low,
            _ => Promise::Remote,
        }
    }

    /// The slices for a candidate of a group that is too large to run.
    fn narrow(&self, candidate: &Candidate) -> Vec<Vec<ClassId>> {
        let own = |classes: &[ClassId]| {
            sorted(
                classes
                    .iter()
                    .copied()
                    .filter(|class| !self.graph.is_shared(*class)),
            )
        };
        let receives = |id: &PointId| self.graph.point(*id).kind.is_receive();
        match candidate.kind {
            CandidateKind::Cycle => vec![own(&candidate.classes)],
            // A client can make the same request, so one search of the server serves all its callers.
            _ if !candidate.waits[0].iter().any(receives) => candidate.classes[1..]
                .iter()
                .map(|class| vec![*class])
                .collect(),
            _ => vec![own(
                &candidate.classes[..candidate.classes.len().min(MAX_ENABLERS + 1)]
            )],
        }
    }
}
