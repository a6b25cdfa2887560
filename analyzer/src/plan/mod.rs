//! Decides which searches settle the candidates. Candidates with the same slice share one.

mod boot;
mod limits;
mod operations;
mod slice;
mod systems;
mod topics;

use deadlock_checker::{Call, Interleaving, Queues, Scenario};
use deadlock_model::{Expr, FunctionId, Var};
use deadlock_synch_graph::{Candidate, CandidateKind, ClassId, PointId, Role, SynchGraph};

use crate::{MemoryModel, Settings};
pub(crate) use systems::closed_system;
pub(crate) use topics::{Promise, Topic};

/// The classes that one slice runs, and the waits that it is about.
struct Subject {
    members: Vec<ClassId>,
    waits: Vec<PointId>,
    is_whole: bool,
    /// Classes that may wait for another of their own instances.
    twins: Vec<ClassId>,
}

pub(crate) struct Planner<'g> {
    pub graph: &'g SynchGraph<'g>,
    pub settings: &'g Settings,
    pub model: MemoryModel,
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// A function without parameters, and all that it starts.
fn alone(root: FunctionId, settings: &Settings) -> Scenario {
    Scenario {
        boot: vec![Call {
            function: root,
            args: Vec::new(),
            unknowns: 0,
            polite: true,
        }],
        operations: Vec::new(),
        rescues: Some(Vec::new()),
        crashes: true,
        interleaving: if settings.reduction {
            Interleaving::Reduced
        } else {
            Interleaving::Full
        },
        limits: limits::exhaustive(settings),
        internal_tags: Default::default(),
        slice: None,
        tasking: None,
        queues: Queues::Fifo,
        is_exhaustive: true,
        uses_ample_sets: settings.reduction,
        watch: None,
    }
}

impl Planner<'_> {
    /// The searches that settle a topic.
    pub fn scenarios(&self, topic: &Topic, candidates: &[Candidate]) -> Vec<Scenario> {
        if let Some(system) = self.graph.class(topic.members[0]).system {
            return vec![self.system_scenario(system)];
        }
        let mut subject = self.subject(topic, candidates);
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
            let slice = self.slice(&subject.members, &subject.waits, false);
            scenarios.push(Scenario {
                rescues: self.rescues(&subject.members),
                crashes: true,
                interleaving: Interleaving::Messages,
                limits: limits::open(self.settings),
                internal_tags: self.internal_tags(&subject.members, Some(&slice)),
                slice: Some(slice),
                tasking: None,
                queues: Queues::Fifo,
                is_exhaustive: false,
                uses_ample_sets: false,
                watch: None,
                boot,
                operations,
            });
        }
        scenarios
    }

    fn subject(&self, topic: &Topic, candidates: &[Candidate]) -> Subject {
        let mut own: Vec<&Candidate> = topic
            .candidates
            .iter()
            .map(|index| &candidates[*index])
            .collect();
        own.sort_by_key(|candidate| candidate.kind != CandidateKind::Cycle);
        let loops = own
            .iter()
            .filter(|c| c.kind == CandidateKind::Cycle && c.classes.len() == 1);
        Subject {
            members: topic.members.clone(),
            waits: own
                .iter()
                .flat_map(|candidate| candidate.waits.iter().flatten())
                .copied()
                .collect(),
            is_whole: topic.is_whole,
            twins: loops
                .map(|candidate| candidate.classes[0])
                .filter(|class| !self.graph.class(*class).has_one_instance())
                .collect(),
        }
    }

    /// A root that runs once, on its real values and with no clients.
    fn closed(&self, root: FunctionId, members: &[ClassId], subject: &Subject) -> Scenario {
        let slice = self.slice(members, &[], subject.is_whole);
        Scenario {
            rescues: self.rescues(members),
            limits: limits::closed(self.settings),
            internal_tags: self.internal_tags(members, Some(&slice)),
            slice: Some(slice),
            is_exhaustive: false,
            ..alone(root, self.settings)
        }
    }

    /// Every process of the program that starts at `entry`, with nothing around it.
    pub fn whole_program(&self, entry: FunctionId) -> Scenario {
        let mut systems = self.graph.program.systems.iter();
        if let Some(system) = systems.position(|system| system.start == entry) {
            return self.whole_system(system);
        }
        let classes: Vec<ClassId> = self.graph.class_ids().collect();
        Scenario {
            internal_tags: self.internal_tags(&classes, None),
            ..alone(entry, self.settings)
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
