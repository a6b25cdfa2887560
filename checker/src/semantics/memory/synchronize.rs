//! The views that pass from one process to another other than through a variable.

use deadlock_model::{Op, TaskOp, Value};

use super::{Holder, View};
use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::tasking::Progress;
use crate::semantics::transition::{Step, StepLabel, World};

/// Stands for the one hidden variable that every fence updates.
pub(crate) const FENCES: Value = Value::OK;
/// Stands for the one lock that every atomic function holds.
const ATOMIC_FUNCTIONS: Value = Value::TRUE;

impl World<'_> {
    /// Passes on the views that a step from `before` passes. Gives whether the view bound allows it.
    pub(crate) fn synchronize(&mut self, before: &State, step: &mut Step) -> bool {
        let (slot, state) = (step.slot, &mut step.state);
        if before.process(slot).is_none() {
            return true;
        }
        let own = Holder::Process(slot);
        let has_moved = state.process(slot).map(|now| now.local) != Some(before.living(slot).local);
        let (action, orders) = (self.action(before, slot), self.scenario.memory().orders());
        let is_event = matches!(
            step.label,
            StepLabel::Spawned(_) | StepLabel::SawEnd(_) | StepLabel::Ended { .. }
        ) || matches!(
            action,
            Action::Op(Op::Task(
                TaskOp::Lock | TaskOp::TryLock | TaskOp::Unlock | TaskOp::Flush | TaskOp::FlushOne
            ))
        );
        if let Some(orders) = orders.filter(|orders| is_event && orders.has_seq_cst()) {
            state.pool_mut().begin_event(slot, None, orders);
        }
        if self.scenario.finds_races()
            && (action == Action::Op(Op::Yield) || self.traits(before, slot).in_atomic)
        {
            pass(state, Holder::SyncObject(ATOMIC_FUNCTIONS), own);
            pass(state, own, Holder::SyncObject(ATOMIC_FUNCTIONS));
        }
        match (step.label, action) {
            (StepLabel::Spawned(to) | StepLabel::Created { child: to, .. }, _) => {
                pass(state, own, Holder::Process(to));
            }
            (StepLabel::SawEnd(other), _) => collect(state, Holder::Ended(other), own),
            (StepLabel::Accepted { caller, .. }, _) => pass(state, Holder::Process(caller), own),
            (
                StepLabel::Locked {
                    purpose: Value::FALSE,
                    ..
                },
                _,
            ) => {}
            (StepLabel::Locked { address, .. }, _) => return self.take_turn(state, slot, address),
            (_, Action::Op(Op::Task(TaskOp::Fence(order)))) if let Some(orders) = orders => {
                state.pool_mut().fence_with(slot, order, orders);
            }
            (_, Action::Op(Op::Task(TaskOp::Fence(_)))) => {
                let is_allowed = self.take_turn(state, slot, FENCES);
                self.end_turn(state, slot, FENCES);
                return is_allowed;
            }
            (_, Action::Op(Op::Task(TaskOp::Unlock))) => {
                self.end_turn(state, slot, self.operand(before, slot, 0));
            }
            (_, Action::Op(Op::Task(TaskOp::AwaitDependents))) if has_moved => {
                collect(
                    state,
                    Holder::SyncObject(self.operand(before, slot, 0)),
                    own,
                );
            }
            _ => {}
        }
        if !std::rc::Rc::ptr_eq(&before.core.shared, &state.core.shared) {
            self.pass_to_woken(before, state, slot);
            self.pass_from_ended(before, state);
        }
        true
    }

    /// Whoever lets a process go on has happened before what that does next.
    fn pass_to_woken(&self, before: &State, state: &mut State, slot: u32) {
        let answers = |state: &State, other: u32| {
            let own = state
                .tasks()
                .calls
                .iter()
                .filter(|call| call.caller == other);
            own.filter(|call| matches!(call.progress, Progress::Answered(_)))
                .count()
        };
        let interrupts = |state: &State, other: u32| {
            let pending = state.tasks().interrupts.iter();
            pending.filter(|pending| pending.0 == other).count()
        };
        for other in before.slots().filter(|other| *other != slot) {
            let is_activated = before.tasks().stage(other) != state.tasks().stage(other);
            let has_activated = self.task_op(before, other) == Some(TaskOp::Activate)
                && self.activating(before, other).contains(&slot);
            if is_activated
                || has_activated
                || answers(state, other) > answers(before, other)
                || interrupts(state, other) > interrupts(before, other)
            {
                pass(state, Holder::Process(slot), Holder::Process(other));
            }
        }
    }

    fn pass_from_ended(&self, before: &State, state: &mut State) {
        for slot in before.slots() {
            if state.process(slot).is_none() {
                let heir = match before.tasks().dependent(slot) {
                    Some(dependent) => Holder::SyncObject(dependent.master),
                    None => Holder::Ended(slot),
                };
                collect(state, Holder::Process(slot), heir);
            }
        }
    }

    /// Taking a lock or passing a fence is an update of a variable that nothing else reads, so of its
    /// history only the view of the last message is kept.
    fn take_turn(&mut self, state: &mut State, slot: u32, address: Value) -> bool {
        let sync_object = Holder::SyncObject(address);
        let is_switch = !state
            .core
            .pool
            .view(sync_object)
            .is_within(&state.view(slot));
        pass(state, sync_object, Holder::Process(slot));
        !is_switch || self.switch_view(state)
    }

    fn end_turn(&mut self, state: &mut State, slot: u32, address: Value) {
        let mut view = View::default();
        match address {
            // Fences order what can be read, but nothing happens before another for their sake.
            FENCES => view.stamps = state.view(slot).stamps,
            _ => view.join(&state.view(slot)),
        }
        // The next to take a turn makes a view switch, unless it knows of this one.
        if self.scenario.limits.view_switches.is_some() {
            let key = self.machine.heap.tuple(&[address]);
            let location = self.location(key);
            state.pool_mut().close(location);
            view.set(location, 2);
            state.pool_mut().acquire(Holder::Process(slot), &view);
        }
        if view != state.core.pool.view(Holder::SyncObject(address)) {
            state.pool_mut().set_view(Holder::SyncObject(address), view);
        }
    }
}

fn pass(state: &mut State, from: Holder, to: Holder) {
    let view = state.core.pool.view(from);
    if !view.is_within(&state.core.pool.view(to)) {
        state.pool_mut().acquire(to, &view);
    }
}

/// Passes a view that nobody else needs.
fn collect(state: &mut State, from: Holder, to: Holder) {
    if !state.core.pool.view(from).is_empty() {
        pass(state, from, to);
        state.pool_mut().set_view(from, View::default());
    }
}
