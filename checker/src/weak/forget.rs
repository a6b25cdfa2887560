//! Drops the messages that no process can use any more, so that loops reach a fixed point.

use deadlock_model::{MemoryOp, Op, TaskOp};

use super::synchronize::FENCES;
use super::{Holder, View, stamp_of};
use crate::local::{Action, LocalId};
use crate::state::State;
use crate::transition::World;

impl World<'_> {
    pub(crate) fn forget_dead_messages(&mut self, state: &mut State) {
        let pool = state.core.pool.clone();
        for holder in pool.holders() {
            let is_gone = match holder {
                Holder::Process(slot) => state.process(slot).is_none(),
                Holder::Ended(slot) => state.core.shared.fates.iter().all(|own| own.0 != slot),
                Holder::Baton(_) => false,
            };
            if is_gone {
                state.pool_mut().set_view(holder, View::default());
            }
        }
        // A copy in a crowd may start at any time, with the view of its creation.
        if self.scenario.has_crowd() || pool.locations().next().is_none() {
            return;
        }
        let mut floor = View::default();
        for location in pool.locations() {
            floor.set(location, stamp_of(pool.history(location).len() - 1));
        }
        for slot in state.slots() {
            if !floor.is_empty()
                && let Some(view) = self.least_next_view(state, slot)
            {
                floor.meet(&view);
            }
        }
        let is_bare = |location| pool.history(location).len() == 1;
        if !floor.is_empty() || pool.locations().any(is_bare) {
            drop(pool);
            state.pool_mut().drop_below(&floor);
        }
    }

    /// A view that the process is sure to have once it has done anything that matters. `None` if it
    /// first needs the view of another living process.
    fn least_next_view(&mut self, state: &State, slot: u32) -> Option<View> {
        let (mut view, local) = (state.view(slot), state.living(slot).local);
        let (pool, action) = (&state.core.pool, self.action(state, slot));
        let holder = match action {
            Action::Op(Op::Join) => {
                match self.machine.heap.as_process(self.operand(state, slot, 0))? {
                    target if state.process(target).is_some() => return None,
                    target => Holder::Ended(target),
                }
            }
            // To give a process a view ahead of time would save it a switch.
            _ if self.scenario.limits.view_switches.is_some() => return Some(view),
            _ if self.timers(state, slot).next().is_some() => return Some(view),
            Action::Op(Op::Task(TaskOp::Fail | TaskOp::Halt)) => return None,
            Action::Op(Op::Task(TaskOp::Fence)) => Holder::Baton(FENCES),
            Action::Op(Op::Task(TaskOp::Spin)) => match self.poll_at(state, slot) {
                Some(poll) => return self.least_view_after(state, slot, poll, Some(local)),
                None => match self
                    .first_of_turn(state, slot)
                    .map(|own| self.machine.local(own))
                {
                    Some(first) if first.action == Action::Op(Op::Task(TaskOp::Lock)) => {
                        let lock = first.operands[1];
                        match state.tasks().holder(lock) {
                            Some(_) => return None,
                            None => Holder::Baton(lock),
                        }
                    }
                    Some(first) if first.action == Action::Op(Op::Task(TaskOp::Fence)) => {
                        Holder::Baton(FENCES)
                    }
                    _ => return Some(view),
                },
            },
            Action::Op(Op::Memory(MemoryOp::Update(_))) => {
                return self.least_view_after(state, slot, local, None);
            }
            Action::Op(Op::Task(op)) if !self.can_run_task(state, slot, op) => return None,
            Action::Op(Op::Task(TaskOp::Lock)) if self.interrupt(state, slot).is_none() => {
                Holder::Baton(self.operand(state, slot, 1))
            }
            _ => return Some(view),
        };
        view.join(&pool.view(holder));
        Some(view)
    }

    /// The same for a process whose next access is `access`, and is futile if it leads back to `head`.
    fn least_view_after(
        &mut self,
        state: &State,
        slot: u32,
        access: LocalId,
        head: Option<LocalId>,
    ) -> Option<View> {
        let (pool, mut view) = (&state.core.pool, state.view(slot));
        let address = self.machine.local(access).operands[0];
        let location = self.locations.addresses.get_index_of(&address);
        let Some(location) = location.filter(|own| !pool.history(*own).is_empty()) else {
            let present = self.machine.cell(state.core.memory, address);
            let is_held = (head.zip(present))
                .is_some_and(|(head, value)| self.is_futile(state, slot, head, access, value));
            return (!is_held).then_some(view);
        };
        let mut least: Option<View> = None;
        for index in pool.readable(&view, location) {
            let message = &pool.history(location)[index];
            let writes = matches!(self.machine.written(access, message.value), Some(Some(_)));
            if (writes && !pool.has_room(location, index))
                || head.is_some_and(|head| self.is_futile(state, slot, head, access, message.value))
            {
                continue;
            }
            least
                .get_or_insert(message.view.clone())
                .meet(&message.view);
        }
        view.join(&least?);
        Some(view)
    }
}
