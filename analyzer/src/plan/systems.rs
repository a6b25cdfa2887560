//! The searches of a program that declares its systems. Each system is run whole.

use deadlock_checker::{Call, Failures, Limits, Scenario, Tasking};
use deadlock_model::Program;
use deadlock_synch_graph::{Candidate, ClassId, PointKind};
use rustc_hash::FxHashSet;

use super::{Planner, Promise, Topic, alone, limits};
use crate::{MemoryModel, Settings};

/// The tasks that one task creates at one place. Each makes every later step dearer.
const MAX_TASKS: u32 = 256;

impl Planner<'_> {
    /// The smallest first, since a budget that cannot pay for all gets most from those.
    pub(super) fn system_topics(&self, candidates: &[Candidate]) -> Vec<Topic> {
        let graph = self.graph;
        let topic = |_| Topic {
            members: Vec::new(),
            is_whole: true,
            candidates: Vec::new(),
            promise: Promise::Remote,
        };
        let mut topics: Vec<Topic> = graph.program.systems.iter().map(topic).collect();
        for class in graph.class_ids() {
            if let Some(system) = graph.class(class).system {
                topics[system].members.push(class);
            }
        }
        for (index, candidate) in candidates.iter().enumerate() {
            if let Some(system) = graph.class(candidate.classes[0]).system {
                topics[system].candidates.push(index);
            }
        }
        topics.retain(|topic| !topic.candidates.is_empty());
        topics.sort_by_cached_key(|topic| {
            let sizes = topic
                .members
                .iter()
                .map(|class| graph.class(*class).points.len());
            sizes.sum::<usize>()
        });
        // Many main programs share one library, and one that adds no wait to it has little to show.
        let mut known = FxHashSet::default();
        for topic in &mut topics {
            let waits = topic
                .candidates
                .iter()
                .flat_map(|index| &candidates[*index].waits);
            let before = known.len();
            known.extend(waits.flatten().map(|wait| graph.point(*wait).blame));
            if known.len() > before {
                topic.promise = Promise::Fair;
            }
        }
        topics
    }

    pub(super) fn system_scenario(&self, index: usize) -> Scenario {
        let system = &self.graph.program.systems[index];
        let calls = system.operations.iter().map(|function| {
            self.call(
                *function,
                &[],
                self.graph.program.function(*function).traits.api,
            )
        });
        let operations: Vec<Call> = calls.collect();
        let limits = match operations[..] {
            [] => limits::closed(self.settings),
            _ => limits::open(self.settings),
        };
        let whole = self.whole_system(index);
        Scenario {
            rescues: Some(operations.clone()),
            operations,
            limits: Limits {
                children: whole.limits.children,
                width: limits::closed(self.settings).width,
                ..limits
            },
            tasking: whole.tasking.map(|own| Tasking {
                spares_long_timeouts: true,
                failures: Failures::Ignored,
                ..own
            }),
            is_exhaustive: false,
            ..whole
        }
    }

    pub(super) fn whole_system(&self, index: usize) -> Scenario {
        let graph = self.graph;
        let is_own = |class: &ClassId| graph.class(*class).system == Some(index);
        let mut points = graph
            .class_ids()
            .filter(is_own)
            .flat_map(|class| graph.points_of(class));
        let aborts = points.any(|(_, point)| point.kind == PointKind::Signal);
        let mut scenario = closed_system(graph.program, index, self.settings, self.model);
        scenario.tasking = scenario.tasking.map(|own| Tasking { aborts, ..own });
        scenario
    }
}

/// The check of a system in which no process aborts another.
pub(crate) fn closed_system(
    program: &Program,
    index: usize,
    settings: &Settings,
    model: MemoryModel,
) -> Scenario {
    Scenario {
        tasking: Some(Tasking {
            is_weak: model == MemoryModel::ReleaseAcquire,
            failures: Failures::All,
            ..Tasking::default()
        }),
        limits: Limits {
            children: MAX_TASKS,
            ..limits::exhaustive(settings)
        },
        ..alone(program.systems[index].start, settings)
    }
}
