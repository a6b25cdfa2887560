//! Who could end a wait at a tasking operation.

use deadlock_model::{TaskOp, Value};

use crate::semantics::state::State;
use crate::semantics::transition::World;

impl World<'_> {
    /// The processes that must move before the wait can end, if the state itself names them.
    pub fn task_enablers(&self, state: &State, slot: u32, op: TaskOp) -> Option<Vec<u32>> {
        match op {
            TaskOp::Activate if state.living(slot).sent => Some(self.activating(state, slot)),
            TaskOp::AwaitDependents => Some(self.dependents(state, slot)),
            _ => Some(vec![self.task_wait(state, slot, op)?.target?]),
        }
    }

    /// Whether the process waits only for others to end, so that its wait says nothing by itself.
    pub fn is_master(&self, state: &State, slot: u32) -> bool {
        self.task_op(state, slot) == Some(TaskOp::AwaitDependents)
    }

    /// A master is not held up while a dependent still runs, since that may run for ever.
    pub fn is_held_up(&self, state: &State, slot: u32, blocked: &[u32]) -> bool {
        !self.is_master(state, slot)
            || (self
                .with_descendants(state, self.dependents(state, slot))
                .iter())
            .all(|other| blocked.contains(other))
    }

    /// The owner and the entry of the queue in which the process waits.
    pub fn queue(&self, state: &State, slot: u32) -> Option<(Value, Value)> {
        self.task_op(state, slot)
            .filter(|op| *op == TaskOp::Collect)?;
        let call = self.own_call(state, slot)?;
        call.call_mode().map(|_| (call.owner, call.entry))
    }

    /// Whether the object at whose barrier the process waited in `start` has changed since.
    pub fn has_stirred_barrier(&self, start: &State, now: &State, slot: u32) -> bool {
        self.queue(start, slot).is_some_and(|(owner, _)| {
            let object = |state: &State| self.machine.contents_at(state.core.memory, owner);
            now.tasks().holder(owner).is_some() && object(start) != object(now)
        })
    }
}
