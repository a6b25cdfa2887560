//! Decides which searches settle the candidates. Candidates with the same slice share one.

mod boot;
mod limits;
mod operations;
mod slice;

use std::collections::BTreeMap;

use deadlock_checker::{Call, Interleaving, Scenario};
use deadlock_model::{Expr, FunctionId, Var};
use deadlock_synch_graph::{
    Candidate, CandidateKind, ClassId, PointId, PointKind, Role, SynchGraph,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Settings;
pub(crate) use limits::exhaustive;

/// A group of at most this many classes is searched as a whole, from its real start-up.
const WHOLE_GROUP: usize = 12;
/// The most classes that join a waiter to answer it.
const MAX_ENABLERS: usize = 4;

pub(crate) struct Search {
    pub scenario: Scenario,
    /// Indexes of the candidates that it is about.
    pub candidates: Vec<usize>,
}

/// The classes that one slice runs, and the waits that it is about.
struct Subject {
    members: Vec<ClassId>,
    waits: Vec<PointId>,
    is_whole: bool,
    /// Classes that may wait for another of their own instances.
    twins: Vec<ClassId>,
}

struct Planner<'g> {
    graph: &'g SynchGraph<'g>,
    settings: &'g Settings,
}

pub(crate) fn searches(
    graph: &SynchGraph,
    candidates: &[Candidate],
    settings: &Settings,
) -> Vec<Search> {
    let planner = Planner { graph, settings };
    let groups = graph.groups();
    let group_of: FxHashMap<ClassId, &Vec<ClassId>> = groups
        .iter()
        .flat_map(|group| group.iter().map(move |class| (*class, group)))
        .collect();
    let mut subjects: BTreeMap<(bool, Vec<ClassId>), Vec<usize>> = BTreeMap::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let related = sorted(
            candidate
                .classes
                .iter()
                .filter_map(|class| group_of.get(class))
                .flat_map(|group| group.iter().copied()),
        );
        let is_whole = related.len() <= WHOLE_GROUP;
        let slices = if is_whole {
            vec![related]
        } else {
            planner.narrow(candidate)
        };
        for members in slices.into_iter().filter(|members| !members.is_empty()) {
            subjects.entry((is_whole, members)).or_default().push(index);
        }
    }
    let subjects: Vec<_> = subjects.into_iter().collect();
    let planned = subjects
        .into_par_iter()
        .flat_map_iter(|((is_whole, members), own)| {
            let of_subject = || own.iter().map(|index| &candidates[*index]);
            let loops =
                of_subject().filter(|c| c.kind == CandidateKind::Cycle && c.classes.len() == 1);
            let mut by_kind: Vec<&Candidate> = of_subject().collect();
            by_kind.sort_by_key(|candidate| candidate.kind != CandidateKind::Cycle);
            let subject = Subject {
                members,
                waits: by_kind
                    .iter()
                    .flat_map(|candidate| candidate.waits.iter().flatten())
                    .copied()
                    .collect(),
                is_whole,
                twins: loops
                    .map(|candidate| candidate.classes[0])
                    .filter(|class| !graph.class(*class).has_one_instance())
                    .collect(),
            };
            let scenarios = planner.scenarios(subject).into_iter();
            scenarios.map(move |scenario| Search {
                scenario,
                candidates: own.clone(),
            })
        });
    let mut searches: Vec<Search> = planned.collect();
    limits::share_budget(&mut searches, settings);
    searches
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

impl Planner<'_> {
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
        let receives = |id: &PointId| {
            matches!(
                self.graph.point(*id).kind,
                PointKind::Receive | PointKind::Idle
            )
        };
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

    fn scenarios(&self, mut subject: Subject) -> Vec<Scenario> {
        let mut scenarios = Vec::new();
        for &member in &subject.members {
            if let Role::Root(function) = self.graph.class(member).role {
                let own = self
                    .graph
                    .descendants([member])
                    .filter(|class| subject.is_whole || subject.members.contains(class));
                scenarios.push(self.closed(function, &sorted(own), &subject));
            }
        }
        if !subject.is_whole {
            self.add_causes(&mut subject);
        }
        let boot = self.boot(&mut subject);
        let operations = self.operations(&subject, &boot);
        if !operations.is_empty()
            || boot.iter().any(|call| {
                !scenarios
                    .iter()
                    .any(|closed| closed.boot == std::slice::from_ref(call))
            })
            || boot.len() > 1
        {
            scenarios.push(Scenario {
                rescues: self.rescues(&subject.members),
                crashes: true,
                interleaving: Interleaving::Messages,
                limits: limits::open(self.settings),
                slice: Some(self.slice(&subject.members, &subject.waits, false)),
                boot,
                operations,
            });
        }
        scenarios
    }

    /// A root that runs once, on its real values and with no clients.
    fn closed(&self, root: FunctionId, members: &[ClassId], subject: &Subject) -> Scenario {
        Scenario {
            boot: vec![self.call(root, &[], true)],
            operations: Vec::new(),
            rescues: self.rescues(members),
            crashes: true,
            interleaving: if self.settings.reduction {
                Interleaving::Reduced
            } else {
                Interleaving::Full
            },
            limits: limits::closed(self.settings),
            slice: Some(self.slice(members, &[], subject.is_whole)),
        }
    }

    /// A call whose arguments are unknown wherever `known` does not fix them.
    fn call(&self, function: FunctionId, known: &[Expr], polite: bool) -> Call {
        fn with_unknowns(expr: &Expr, count: &mut u32) -> Expr {
            let mut all = |parts: &[Expr]| {
                parts
                    .iter()
                    .map(|part| with_unknowns(part, count))
                    .collect()
            };
            match expr {
                Expr::Tuple(parts) => Expr::Tuple(all(parts)),
                Expr::List(parts) => Expr::List(all(parts)),
                Expr::Unknown => {
                    *count += 1;
                    Expr::Var(Var(*count - 1))
                }
                _ => expr.clone(),
            }
        }
        let mut unknowns = 0;
        let arity = self.graph.program.function(function).arity as usize;
        let args = (0..arity)
            .map(|index| with_unknowns(known.get(index).unwrap_or(&Expr::Unknown), &mut unknowns))
            .collect();
        Call {
            function,
            args,
            unknowns,
            polite,
        }
    }

    fn is_api(&self, function: FunctionId) -> bool {
        let traits = self.graph.program.function(function).traits;
        traits.api && !traits.library
    }
}
