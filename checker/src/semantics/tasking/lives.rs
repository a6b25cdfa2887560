//! How a dependent process is created, activated and completed, and how its master awaits it.

use deadlock_model::{Origin, TaskOp, Value};

use super::state::{Dependent, OpenCall, Progress, Stage};
use crate::Bound;
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::{Step, StepLabel, World};

impl World<'_> {
    pub(super) fn create(&mut self, mut state: State, slot: u32, operands: &[Value]) -> Vec<Step> {
        let (closure, master, group, name) = (operands[1], operands[2], operands[3], operands[4]);
        let own = self.machine.local(state.living(slot).local).frames[0].site;
        let site = self.traits(&state, slot).blame.unwrap_or(own);
        let Some(child) = self.free_slot(&state, slot, site) else {
            self.machine.hit(Bound::Processes);
            return Vec::new();
        };
        let local = self.starting(closure, &[], None);
        state.add(child, local);
        let dependent = Dependent {
            slot: child,
            master,
            parent: self.process_in(master),
            group,
            stage: Stage::Dormant,
            is_aborted: false,
        };
        insert_sorted(&mut state.tasks_mut().dependents, dependent);
        let pid = self.machine.pid(child);
        self.give(state, slot, pid, StepLabel::Created { child, name })
    }

    /// The processes whose activation this one awaits.
    pub(crate) fn activating(&self, state: &State, slot: u32) -> Vec<u32> {
        let group = self.operand(state, slot, 0);
        let members = state.tasks().dependents.iter();
        let members =
            members.filter(|other| other.group == group && other.stage == Stage::Activating);
        members.map(|other| other.slot).collect()
    }

    pub(super) fn activate(&mut self, mut state: State, slot: u32, group: Value) -> Vec<Step> {
        if !std::mem::replace(&mut state.living_mut(slot).sent, true) {
            for other in &mut state.tasks_mut().dependents {
                if other.group == group && other.stage == Stage::Dormant {
                    other.stage = Stage::Activating;
                }
            }
            let label = StepLabel::Silent;
            return vec![Step { state, slot, label }];
        }
        let has_failed = state.tasks().failures.contains(&group);
        state.tasks_mut().failures.retain(|other| *other != group);
        self.give(state, slot, (!has_failed).into(), StepLabel::Silent)
    }

    pub(super) fn complete(&mut self, state: &mut State, slot: u32, exception: Value) -> StepLabel {
        let has_failed = self.machine.heap.as_atom(exception).is_some()
            && state.tasks().stage(slot) != Some(Stage::Completed);
        state.tasks_mut().end_activation(slot, !has_failed);
        if let Some(dependent) = state.tasks_mut().dependent_mut(slot) {
            dependent.stage = Stage::Completed;
        }
        self.refuse_calls(state, slot);
        if has_failed {
            StepLabel::Failed(exception)
        } else {
            StepLabel::Silent
        }
    }

    pub(super) fn refuse_calls(&mut self, state: &mut State, slot: u32) {
        let pid = self.machine.pid(slot);
        self.answer_all(state, pid, "down");
    }

    pub(super) fn answer_all(&mut self, state: &mut State, owner: Value, answer: &str) {
        let progress = Progress::Answered(self.machine.heap.atom(answer));
        let mut queued = state.tasks().calls.clone();
        queued.retain(|call| call.owner == owner && call.call_mode().is_some());
        for call in queued {
            state.tasks_mut().put_call(OpenCall { progress, ..call });
        }
    }

    pub(super) fn is_callable(&mut self, state: &State, slot: u32, process: Value) -> Value {
        let Some(other) = self.machine.heap.as_process(process) else {
            let mut supply = self.input_supply(state, slot);
            return supply.unknown(&mut self.machine.heap, Origin::Blurred);
        };
        self.hazards.observed.insert(other);
        self.takes_calls(state, other).into()
    }

    /// Those that depend directly on the master that the process is leaving.
    pub(crate) fn dependents(&self, state: &State, slot: u32) -> Vec<u32> {
        let master = self.operand(state, slot, 0);
        let own = (state.tasks().dependents.iter()).filter(|other| other.master == master);
        own.map(|other| other.slot).collect()
    }

    /// These processes, and all that depend on them.
    pub(crate) fn with_descendants(&self, state: &State, mut slots: Vec<u32>) -> Vec<u32> {
        let mut next = 0;
        while let Some(&parent) = slots.get(next) {
            let children = state.tasks().dependents.iter();
            let children = children.filter(|other| other.parent == Some(parent));
            slots.extend(children.map(|other| other.slot));
            next += 1;
        }
        slots
    }

    /// The dependents that leaving the master ends: all if it aborts, else those never activated.
    fn doomed(&self, state: &State, slot: u32) -> Vec<u32> {
        let aborts = self.operand(state, slot, 1) == Value::TRUE;
        let mut doomed = self.dependents(state, slot);
        doomed.retain(|other| {
            (state.tasks().dependent(*other)).is_some_and(|dependent| {
                dependent.stage == Stage::Dormant || (aborts && !dependent.is_aborted)
            })
        });
        doomed
    }

    pub(super) fn can_leave_master(&mut self, state: &State, slot: u32) -> bool {
        let offers_to_terminate = |other: &u32| {
            self.task_op(state, *other) == Some(TaskOp::Select)
                && self.traits(state, *other).idles
                && self.interrupt(state, *other).is_none()
                && self.acceptable(state, *other).is_empty()
        };
        let all = self.with_descendants(state, self.dependents(state, slot));
        all.iter().all(offers_to_terminate) || !self.doomed(state, slot).is_empty()
    }

    pub(super) fn await_dependents(&mut self, mut state: State, slot: u32) -> Vec<Step> {
        let (dependents, doomed) = (self.dependents(&state, slot), self.doomed(&state, slot));
        if dependents.is_empty() {
            return self.give(state, slot, Value::OK, StepLabel::Silent);
        }
        if doomed.is_empty() {
            let cause = self.machine.heap.atom("terminate");
            for other in self.with_descendants(&state, dependents) {
                insert_sorted(&mut state.tasks_mut().interrupts, (other, cause));
            }
        }
        for other in doomed {
            let pid = self.machine.pid(other);
            self.abort(&mut state, pid);
        }
        let label = StepLabel::Silent;
        vec![Step { state, slot, label }]
    }
}
