//! A load reads one of the messages that are there, or declines them all and sleeps until there is a
//! new one. That covers every run in which it comes later, so no other process need go first, and
//! a sleeper keeps no old message alive.
//!
//! A run whose sleeper is never woken is no whole run, unless that sleeper spins in vain anyway.

use deadlock_model::{Access, MemoryOp, Op, TaskOp, Value};

use super::stamps::{Stamps, stamp_of};
use super::{Location, Pool};
use crate::semantics::local::{Action, LocalId};
use crate::semantics::state::State;
use crate::semantics::transition::{Step, StepLabel, World};

impl Pool {
    /// The positions of the messages that the process may read and has not declined.
    pub(super) fn fresh(
        &self,
        slot: u32,
        location: Location,
    ) -> impl DoubleEndedIterator<Item = usize> {
        let history = self.history(location);
        (self.readable(&self.view(super::Holder::Process(slot)), location))
            .filter(move |index| !history[*index].declined_by.contains(&slot))
    }

    pub(super) fn has_declined(&self, slot: u32, location: Location) -> bool {
        (self.history(location).iter()).any(|message| message.declined_by.contains(&slot))
    }

    pub fn has_sleeper(&self) -> bool {
        self.messages()
            .any(|message| !message.declined_by.is_empty())
    }

    pub(super) fn wake(&mut self, slot: u32, location: Location) {
        for message in self.history_mut(location) {
            message.declined_by.retain(|number| *number != slot);
        }
    }
}

impl World<'_> {
    /// The load that the process is at, or with which its loop begins each turn, if it may decline.
    fn declinable_load(&mut self, state: &State, slot: u32) -> Option<LocalId> {
        if !self.is_declining || self.traits(state, slot).in_atomic {
            return None;
        }
        let load = match self.action(state, slot) {
            Action::Op(Op::Task(TaskOp::Spin)) => self.poll_at(state, slot)?,
            _ => state.living(slot).local,
        };
        match self.machine.local(load).action {
            Action::Op(Op::Memory(op @ MemoryOp::Load(access))) => (access != Access::Presence
                && !self.is_checked_for_races(state, slot, op))
            .then_some(load),
            _ => None,
        }
    }

    /// The address of that load.
    pub(crate) fn declinable(&mut self, state: &State, slot: u32) -> Option<Value> {
        let load = self.declinable_load(state, slot)?;
        let address = self.machine.local(load).operands[0];
        self.machine.cell(state.core.memory, address)?;
        Some(address)
    }

    fn known_location(&self, address: Value) -> Option<Location> {
        self.locations.addresses.get_index_of(&address)
    }

    pub(crate) fn has_sleeper_on(&self, state: &State, address: Value) -> bool {
        let history = |number| state.core.pool.history(number).iter();
        self.is_declining
            && (self.known_location(address)).is_some_and(|number| {
                history(number).any(|message| !message.declined_by.is_empty())
            })
    }

    /// Whether it has declined all that it could read there.
    pub(crate) fn is_asleep_on(&self, state: &State, slot: u32, address: Value) -> bool {
        let pool = &state.core.pool;
        self.known_location(address).is_some_and(|number| {
            pool.has_declined(slot, number) && pool.fresh(slot, number).next().is_none()
        })
    }

    /// Lowest for the process that should move first: one that has failed, and else the one that can
    /// go alone and keeps the most messages alive.
    pub(crate) fn urgency(&mut self, state: &State, slot: u32) -> usize {
        match self.declinable(state, slot) {
            _ if self.task_op(state, slot) == Some(TaskOp::Fail) => 0,
            Some(address) if self.is_asleep_on(state, slot, address) => usize::MAX,
            None if self.task_op(state, slot) == Some(TaskOp::Spin)
                || !self.is_eager(state, slot) =>
            {
                usize::MAX
            }
            _ => 1 + state.view(slot).stamps.sum(),
        }
    }

    pub(crate) fn decline(&mut self, state: &State, slot: u32) -> Option<Step> {
        let address = self.declinable(state, slot)?;
        let present = self.machine.cell(state.core.memory, address)?;
        let (location, mut state) = (self.location_for(slot, address), state.clone());
        self.open_history(&mut state, location, present);
        for message in state.pool_mut().history_mut(location) {
            if let Err(index) = message.declined_by.binary_search(&slot) {
                message.declined_by.insert(index, slot);
            }
        }
        Some(Step {
            state,
            slot,
            label: StepLabel::Silent,
        })
    }

    /// The state in which everybody has seen the latest messages, and the processes that were asleep.
    pub(crate) fn awakened(&mut self, state: &State) -> (State, Vec<u32>) {
        let pool = &state.core.pool;
        let mut sleepers = Vec::from_iter(
            pool.messages()
                .flat_map(|message| message.declined_by.clone()),
        );
        sleepers.sort_unstable();
        sleepers.dedup();
        let (mut awake, mut latest) = (state.clone(), Stamps::default());
        if !sleepers.is_empty() {
            for location in pool.locations() {
                latest.set(location, stamp_of(pool.history(location).len() - 1));
                let history = awake.pool_mut().history_mut(location);
                history
                    .iter_mut()
                    .for_each(|message| message.declined_by.clear());
            }
            awake.pool_mut().drop_below(&latest);
        }
        (awake, sleepers)
    }

    /// Makes steps in which everybody sees each write at once, as a fair run does in the end.
    pub(crate) fn with_latest_writes<T>(&mut self, steps: impl FnOnce(&mut Self) -> T) -> T {
        let (was_declining, bound) = (std::mem::take(&mut self.is_declining), self.machine.bound);
        self.keeps_only_latest = true;
        let result = steps(self);
        (self.keeps_only_latest, self.is_declining) = (false, was_declining);
        (self.turns, self.machine.bound) = (Default::default(), bound);
        result
    }

    /// Whether a sleeper of such a state waits in earnest: its loop stays on the latest messages.
    pub(crate) fn sleeps_in_vain(&mut self, awake: &State, slot: u32) -> bool {
        self.task_op(awake, slot) == Some(TaskOp::Spin) && !self.can_run(awake, slot)
    }
}
