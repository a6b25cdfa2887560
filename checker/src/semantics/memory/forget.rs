//! Drops the messages that no process can use any more, so that loops reach a fixed point.

use deadlock_model::{Access, MemoryOp, Op, TaskOp};

use super::stamps::Stamps;
use super::synchronize::FENCES;
use super::{Holder, View, stamp_of};
use crate::Memory;
use crate::bounds::LONG_HISTORY;
use crate::semantics::local::{Action, LocalId};
use crate::semantics::state::State;
use crate::semantics::transition::World;

impl World<'_> {
    pub(crate) fn forget_dead_messages(&mut self, state: &mut State) {
        let pool = state.core.pool.clone();
        for holder in pool.holders() {
            let is_gone = match holder {
                Holder::Ended(slot) => state.core.shared.fates.iter().all(|fate| fate.0 != slot),
                _ => (holder.process()).is_some_and(|slot| state.process(slot).is_none()),
            };
            if is_gone {
                state.pool_mut().set_view(holder, View::default());
            }
        }
        let is_known = |id: &u32| state.slots().all(|slot| state.view(slot).knows(*id));
        let known = Vec::from_iter(pool.accesses.iter().copied().filter(is_known));
        // A copy in a replica set may start at any time, with the view of its creation.
        let floor = (!self.scenario.has_replica_set()).then(|| self.floor(state));
        drop(pool);
        if !known.is_empty() {
            state.pool_mut().drop_accesses(&known);
        }
        if let Some(floor) =
            floor.filter(|stamps| !stamps.is_empty() || state.core.pool.has_bare_history())
        {
            state.pool_mut().drop_below(&floor);
        }
        if self.scenario.memory().orders().is_some() {
            drop_spare_views(state);
        }
    }

    /// The oldest message of each variable that some process may still need.
    fn floor(&mut self, state: &State) -> Stamps {
        let (pool, mut floor) = (&state.core.pool, Stamps::default());
        for location in pool.locations() {
            floor.set(location, stamp_of(pool.history(location).len() - 1));
        }
        for slot in state.slots() {
            if !floor.is_empty()
                && !self.keeps_only_latest
                && let Some(view) = self.least_next_view(state, slot)
            {
                floor.meet(&view);
            }
        }
        for location in pool.locations() {
            if pool.history(location).len() > LONG_HISTORY
                && self.scenario.is_exhaustive
                && !self.locations.widely_used.contains(&location)
                && let [user] = self.locations.users[location][..]
                && let stamp = state.view(user).get(location) & !1
                && stamp > floor.get(location)
            {
                floor.set(location, stamp);
                self.locations.trimmed.insert(location);
            }
        }
        floor
    }

    /// A view that the process is sure to have once it has done anything that matters. `None` if it
    /// first needs the view of another living process.
    fn least_next_view(&mut self, state: &State, slot: u32) -> Option<Stamps> {
        let (own, local) = (state.view(slot), state.living(slot).local);
        let mut view = own.fenced_stamps();
        view.join(&own.stamps);
        let takes_turns = self.scenario.memory() == Memory::ReleaseAcquire;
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
            Action::Op(Op::Task(TaskOp::Fence(_))) if takes_turns => Holder::SyncObject(FENCES),
            Action::Op(Op::Task(TaskOp::Spin)) => match self.poll_at(state, slot) {
                Some(poll) => return self.least_view_after(state, (slot, view), poll, Some(local)),
                None => match self
                    .first_of_turn(state, slot)
                    .map(|local| self.machine.local(local))
                {
                    Some(first) if first.action == Action::Op(Op::Task(TaskOp::Lock)) => {
                        let lock = first.operands[1];
                        match state.tasks().holder(lock) {
                            Some(_) => return None,
                            None => Holder::SyncObject(lock),
                        }
                    }
                    Some(first)
                        if takes_turns
                            && matches!(first.action, Action::Op(Op::Task(TaskOp::Fence(_)))) =>
                    {
                        Holder::SyncObject(FENCES)
                    }
                    _ => return Some(view),
                },
            },
            Action::Op(Op::Memory(MemoryOp::Update(..) | MemoryOp::Load(_))) => {
                return self.least_view_after(state, (slot, view), local, None);
            }
            Action::Op(Op::Task(op)) if !self.can_run_task(state, slot, op) => return None,
            Action::Op(Op::Task(TaskOp::Lock)) if self.interrupt(state, slot).is_none() => {
                Holder::SyncObject(self.operand(state, slot, 1))
            }
            _ => return Some(view),
        };
        view.join(&pool.view(holder).stamps);
        Some(view)
    }

    /// The same for a process whose next access is `access`, and is futile if it leads back to `head`.
    fn least_view_after(
        &mut self,
        state: &State,
        (slot, mut view): (u32, Stamps),
        access: LocalId,
        head: Option<LocalId>,
    ) -> Option<Stamps> {
        let (pool, local) = (&state.core.pool, self.machine.local(access));
        let (address, Action::Op(Op::Memory(op))) = (local.operands[0], local.action) else {
            return Some(view);
        };
        let acquires = !self.is_checked_for_races(state, slot, op)
            && op != MemoryOp::Load(Access::Presence)
            && [true, false]
                .iter()
                .all(|flag| self.order_at(state, slot, op, *flag).acquires());
        // A message that is still to come brings a view that its writer needs now.
        let orders = self.scenario.memory().orders();
        let inherits = acquires && orders.is_none_or(|orders| !orders.relaxed_writes);
        let location = self.locations.addresses.get_index_of(&address);
        let Some(location) = location.filter(|number| !pool.history(*number).is_empty()) else {
            let present = self.machine.cell(state.core.memory, address);
            let is_held = (head.zip(present))
                .is_some_and(|(head, value)| self.is_futile(state, slot, head, access, value));
            return (!is_held || !inherits).then_some(view);
        };
        let mut least: Option<Stamps> = None;
        for index in pool.fresh(slot, location) {
            let message = &pool.history(location)[index];
            let writes = matches!(self.machine.written(access, message.value), Some(Some(_)));
            if (writes && !pool.has_room(location, index))
                || head.is_some_and(|head| self.is_futile(state, slot, head, access, message.value))
            {
                continue;
            }
            let mut stamps = match inherits {
                true => message.view.stamps.clone(),
                false => Stamps::default(),
            };
            stamps.set(location, stamp_of(index));
            least.get_or_insert(stamps.clone()).meet(&stamps);
        }
        match least {
            Some(least) => view.join(&least),
            None if inherits => return None,
            None => view.set(location, stamp_of(pool.history(location).len() - 1)),
        }
        Some(view)
    }
}

/// Drops what a process holds to no effect, so that equal states look alike.
fn drop_spare_views(state: &mut State) {
    let pool = state.core.pool.clone();
    for holder in pool.holders() {
        let mut view = pool.view(holder);
        match holder {
            Holder::Acquirable(slot) if view.is_within(&state.view(slot)) => view = View::default(),
            Holder::Process(_) if view.has_idle_run() => view.trim_run(),
            _ => continue,
        }
        state.pool_mut().set_view(holder, view);
    }
}
