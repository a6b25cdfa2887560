//! Picks the search for a scenario.

use deadlock_model::{FunctionId, Name, Program, Race, Skeleton};

use super::{exhaustive, guided, litmus, liveness};
use crate::semantics::local::Machine;
use crate::semantics::prepared::PreparedProgram;
use crate::semantics::transition::World;
use crate::{Claim, Executions, Goal, Interleaving, Outcome, Scenario, Script};

/// Searches of one program, which may run on several threads at once.
pub struct Checker<'a> {
    pub(super) prepared: PreparedProgram<'a>,
    progress: &'a (dyn Fn(usize) + Sync),
}

pub struct Explorer<'a>(World<'a>);

impl Explorer<'_> {
    /// Heads for the goal, and gives every defect that it meets on the way too.
    pub fn seek(&mut self, goal: &Goal) -> Outcome {
        guided::run(&mut self.0, goal)
    }

    /// The functions whose code or effects its searches have depended on.
    pub fn called(&self) -> impl Iterator<Item = FunctionId> {
        self.0.machine.called.iter().copied()
    }

    /// Every name by which they can have looked for a module is among these.
    pub fn atoms(&self) -> impl Iterator<Item = Name> {
        self.0.machine.heap.atoms()
    }
}

/// The states between two reports of progress.
const PROGRESS_STEP: usize = 1 << 12;

impl<'a> Checker<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            prepared: PreparedProgram::new(program),
            progress: &|_| (),
        }
    }

    /// Long searches tell `progress` now and then how many states they have visited.
    pub fn with_progress(self, progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Scenarios can then run on the skeleton, and leave out what their slice does not need.
    pub fn with_skeleton(mut self, skeleton: Option<&'a Skeleton>) -> Self {
        self.prepared.skeleton = skeleton;
        self
    }

    /// Searches of one scenario, which share what its processes were seen to do.
    pub fn explorer<'s>(&'s self, scenario: &'s Scenario) -> Explorer<'s> {
        Explorer(World::new(&self.prepared, scenario))
    }

    pub fn run(&self, scenario: &Scenario) -> Outcome {
        match scenario.is_exhaustive {
            true => exhaustive::run(self, scenario),
            false => self
                .explorer(scenario)
                .seek(&Goal::undirected(scenario.limits)),
        }
    }

    /// Confirms the failure of a replica set on the program that has the script's number of copies.
    pub fn follow(&self, scenario: &Scenario, script: &Script) -> Outcome {
        let mut world = World::new(&self.prepared, scenario);
        let outcome = Outcome {
            defects: Vec::from_iter(script.follow(&mut world)),
            has_stopped_early: true,
            ..Outcome::default()
        };
        world.conclude(outcome)
    }

    /// Looks for a run that refutes the claim, whose atoms the scenario must watch.
    pub fn refute(&self, scenario: &Scenario, claim: &Claim) -> Outcome {
        liveness::run(self, scenario, claim)
    }

    /// The outcomes of a race, whose start is that of the scenario.
    pub fn race(&self, race: &Race, scenario: &Scenario) -> Executions {
        let counts = scenario.limits.context_switches.is_none()
            && scenario.interleaving != Interleaving::Full
            && scenario.memory().orders().is_none()
            && !scenario.finds_races();
        let counted =
            counts.then(|| litmus::executions(Machine::new(&self.prepared, scenario), race));
        counted.flatten().unwrap_or_else(|| {
            let outcome = self.run(scenario);
            Executions {
                outcomes: outcome.rows.into_iter().map(|row| (row, 1)).collect(),
                states: outcome.states,
                bound: outcome.bound,
                defects: outcome.defects,
            }
        })
    }

    pub(super) fn report_progress(&self, before: usize, now: usize) {
        if before / PROGRESS_STEP != now / PROGRESS_STEP {
            (self.progress)(now);
        }
    }
}
