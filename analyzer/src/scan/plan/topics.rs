//! Chooses the processes that each candidate needs. Candidates with the same ones share a topic.

use std::collections::BTreeMap;

use deadlock_model::Site;
use deadlock_synch_graph::{Candidate, CandidateKind, Cause, ClassId, Point, PointKind, Suspect};
use rustc_hash::FxHashMap;

use super::{Planner, sorted};
use crate::scan::bounds::{MAX_ENABLERS, MAX_MEMBERS, MAX_MIXED_CYCLE, VARIANTS, WHOLE_GROUP};

pub(crate) struct Topic {
    pub members: Vec<ClassId>,
    /// The members have nothing to do with any other class.
    pub is_whole: bool,
    /// Only modular searches try its candidates.
    pub is_modular: bool,
    pub candidates: Vec<usize>,
}

/// What a candidate suspects, whichever classes run that code: the sites of a cycle, or the site of
/// a wait that may starve and the places where its enablers start.
#[derive(PartialEq, Eq, Hash)]
struct Suspicion(bool, Vec<Option<Site>>);

impl Planner<'_> {
    fn suspicion(&self, candidate: &Candidate) -> Suspicion {
        let origin = |class: &ClassId| self.graph.class(*class).site();
        let waits = candidate.waits.iter().zip(&candidate.classes);
        let mut sites = Vec::from_iter(waits.map(|(wait, class)| wait.site.or(origin(class))));
        sites.sort_unstable();
        sites.extend(sorted(
            candidate.classes[candidate.waits.len()..]
                .iter()
                .map(origin),
        ));
        Suspicion(candidate.is_cycle(), sites)
    }

    /// Why a candidate gets no directed search.
    pub fn objection(&self, candidate: &Candidate) -> Option<&'static str> {
        let is_mixed = || {
            !candidate
                .points()
                .all(|id| self.graph.point(id).kind.is_request())
        };
        match candidate.kind {
            CandidateKind::Starvation(Cause::Unknown) => Some(
                "No cause was found: code that can end this wait is there, and was not searched for a run that misses it.",
            ),
            CandidateKind::Cycle if candidate.classes.len() > MAX_MIXED_CYCLE && is_mixed() => {
                Some("A cycle of so many processes is searched only if all its waits are requests.")
            }
            _ => None,
        }
    }

    /// A candidate is in none if there is an objection to it, or if others stand for it.
    pub fn topics(&self, candidates: &[Candidate]) -> Vec<Topic> {
        let groups = Vec::from_iter(
            self.graph
                .groups()
                .into_iter()
                .filter(|group| self.is_small(group)),
        );
        let group_of: FxHashMap<ClassId, &Vec<ClassId>> = (groups.iter())
            .flat_map(|group| group.iter().map(move |class| (*class, group)))
            .collect();
        let mut topics: BTreeMap<(bool, bool, Vec<ClassId>), Vec<usize>> = BTreeMap::new();
        let mut tried: FxHashMap<Suspicion, Vec<_>> = FxHashMap::default();
        for (index, candidate) in candidates.iter().enumerate() {
            let key = match self.whole_group(candidate, &group_of) {
                Some(members) => (true, false, members),
                None if self.objection(candidate).is_some() => continue,
                None => {
                    let classes = candidate
                        .classes
                        .iter()
                        .map(|class| self.graph.class(*class));
                    let origins =
                        sorted(classes.map(|class| (class.site(), class.names.first().copied())));
                    let is_plain =
                        candidate.is_cycle() && origins.iter().all(|origin| origin.1.is_some());
                    let variants = tried.entry(self.suspicion(candidate)).or_default();
                    if (variants.len() >= VARIANTS && !is_plain) || variants.contains(&origins) {
                        continue;
                    }
                    variants.push(origins);
                    (
                        false,
                        self.is_speculative(candidate),
                        self.members(candidate),
                    )
                }
            };
            topics.entry(key).or_default().push(index);
        }
        // A group this small is cheap to run, and a run needs no value that value flow has lost.
        for group in &groups {
            if group.iter().any(|class| self.graph.is_service(*class)) {
                topics.entry((true, false, group.clone())).or_default();
            }
        }
        let topic = |((is_whole, is_modular, members), candidates)| Topic {
            members,
            is_modular,
            is_whole,
            candidates,
        };
        topics.into_iter().map(topic).collect()
    }

    /// Whether it is of a kind that is frequent and seldom true, so that a search from start-up is
    /// not worth its cost: a cycle through a guessed callee, or a request that a poll may swallow.
    fn is_speculative(&self, candidate: &Candidate) -> bool {
        candidate.kind == CandidateKind::Starvation(Cause::Swallowed)
            || (candidate.is_cycle() && self.has_guessed_callee(candidate))
    }

    pub(super) fn has_guessed_callee(&self, candidate: &Candidate) -> bool {
        let is_guess = |wait: &Suspect| {
            wait.steps
                .iter()
                .all(|step| self.graph.context(step.0).is_guess)
        };
        candidate.waits.iter().any(is_guess)
    }

    /// All classes that have anything to do with the candidate's, if they are few.
    fn whole_group(
        &self,
        candidate: &Candidate,
        group_of: &FxHashMap<ClassId, &Vec<ClassId>>,
    ) -> Option<Vec<ClassId>> {
        let own = candidate
            .classes
            .iter()
            .filter(|class| !self.graph.is_shared(**class));
        let groups: Vec<_> = own
            .map(|class| group_of.get(class))
            .collect::<Option<_>>()?;
        let mut related = sorted(groups.into_iter().flat_map(|group| group.iter().copied()));
        related.retain(|class| !(candidate.classes.iter()).any(|id| self.are_rivals(*id, *class)));
        (!related.is_empty() && self.is_small(&related)).then_some(related)
    }

    fn is_small(&self, group: &[ClassId]) -> bool {
        let spawned = group
            .iter()
            .filter(|class| self.graph.class(**class).site().is_some());
        spawned.count() <= WHOLE_GROUP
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
        (home(a).zip(home(b)))
            .is_some_and(|(a, b)| a != b && program.module(a).name == program.module(b).name)
    }

    /// The candidate's own classes, and for each wait that only others can trigger one of those.
    pub fn members(&self, candidate: &Candidate) -> Vec<ClassId> {
        let graph = self.graph;
        let most = candidate.waits.len() + MAX_ENABLERS;
        let own = candidate.classes.iter().copied().take(most);
        let mut members = sorted(own.filter(|class| !graph.is_shared(*class)));
        for (wait, class) in candidate.waits.iter().zip(&candidate.classes) {
            if !members.contains(class) || members.len() >= MAX_MEMBERS {
                continue;
            }
            // A wait of the start-up may also be one that a later message leads to.
            let approach = self.approach(&wait.steps);
            let causes = approach.causes.iter().map(|id| graph.point(*id));
            let sender = |point: &Point| {
                self.wrapper_of(point, *class)
                    .map_or(point.class, |_| ClassId::CLIENT)
            };
            let senders = sorted(
                causes
                    .filter(|point| point.kind != PointKind::Spawn)
                    .map(sender),
            );
            if !(senders.iter()).any(|class| graph.is_shared(*class) || members.contains(class)) {
                members.extend(senders.first());
            }
        }
        sorted(members)
    }
}
