//! The searches of a program that declares its systems. Each system is run whole.

use deadlock_checker::{Call, Failures, Limits, Memory, Scenario, Tasking};
use deadlock_model::{FunctionId, Program};
use deadlock_synch_graph::{ClassId, PointKind};

use super::{Planner, alone};
use crate::scan::bounds;
use crate::scan::bounds::{MAX_TASKS, MAX_THREADS};
use crate::{MemoryModel, Settings};

impl Planner<'_> {
    pub fn system_scenario(&self, index: usize) -> Scenario {
        let system = &self.graph.program.systems[index];
        let call = |function: &FunctionId| {
            self.call(
                *function,
                &[],
                self.graph.program.function(*function).traits.api,
            )
        };
        let operations: Vec<Call> = system.operations.iter().map(call).collect();
        let rescues = system.operations.iter().chain(&system.rescues).map(call);
        let limits = match operations[..] {
            [] => bounds::closed(self.settings),
            _ => bounds::open(self.settings, 0),
        };
        let whole = self.whole_system(index);
        Scenario {
            rescues: Some(rescues.collect()),
            operations,
            limits: Limits {
                children: whole.limits.children,
                width: bounds::closed(self.settings).width,
                ..limits
            },
            tasking: whole.tasking.map(|tasking| Tasking {
                spares_long_timeouts: true,
                failures: Failures::Ignored,
                ..tasking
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
        let mut scenario = closed_system(graph.program, index, self.settings, (self.model, false));
        scenario.tasking = scenario
            .tasking
            .map(|tasking| Tasking { aborts, ..tasking });
        scenario
    }
}

/// The check of a system in which no process aborts another.
pub(crate) fn closed_system(
    program: &Program,
    index: usize,
    settings: &Settings,
    (model, finds_races): (MemoryModel, bool),
) -> Scenario {
    let has_only_threads = program
        .function(program.systems[index].start)
        .traits
        .fails_on_fault;
    let finds_races = finds_races && model == MemoryModel::C11;
    Scenario {
        tasking: Some(Tasking {
            memory: match model {
                MemoryModel::SequentialConsistency => Memory::Sequential,
                MemoryModel::ReleaseAcquire => Memory::ReleaseAcquire,
                MemoryModel::C11 if settings.skips_races => Memory::for_c11_with_races(program),
                MemoryModel::C11 => Memory::for_c11(program, finds_races),
            },
            finds_races,
            has_only_threads,
            failures: Failures::All,
            ..Tasking::default()
        }),
        limits: Limits {
            children: if has_only_threads {
                MAX_THREADS
            } else {
                MAX_TASKS
            },
            ..bounds::exhaustive(settings)
        },
        ..alone(program.systems[index].start, settings)
    }
}
