//! Loads, stores and updates, each with a step for every message or gap that it may take.

use deadlock_model::{MemoryOp, MemoryOrder, Value};

use super::races::Kind;
use super::{Holder, Location, MAX_MESSAGES, View, stamp_of};
use crate::Bound;
use crate::semantics::local::Input;
use crate::semantics::state::State;
use crate::semantics::transition::{ReadEvent, Step, StepLabel, World};

/// Where a write goes: after the message at this position, and whether it is glued to that.
#[derive(Clone, Copy)]
struct WritePosition {
    location: Location,
    after: usize,
    is_glued: bool,
}

impl World<'_> {
    pub(crate) fn use_weak_memory(&mut self, state: &State, slot: u32, op: MemoryOp) -> Vec<Step> {
        let address = self.operand(state, slot, 0);
        let mut state = state.clone();
        if op == MemoryOp::Free {
            self.forget_block(&mut state, address);
            return self.advance(state, slot, Input::Access, StepLabel::Silent);
        }
        let Some(present) = self.machine.cell(state.core.memory, address) else {
            if self.machine.heap.has_unknown(address) {
                self.machine.hit(Bound::UnknownData);
            } else if matches!(op, MemoryOp::Store(_)) {
                // The first value of a variable is released like any other.
                let (location, value) = (self.location(address), self.operand(&state, slot, 1));
                let view = state.view(slot);
                state.pool_mut().open_with(location, value, view);
            }
            return self.use_latest(&state, slot, op);
        };
        let location = self.location_for(slot, address);
        self.prepare(&mut state, slot, location, present, op);
        match op {
            MemoryOp::Store(_) => self.store(state, slot, location, op),
            _ => self.load(&state, slot, location, op),
        }
    }

    /// Gives the variable a history, and settles those of the variables that overlap it.
    fn prepare(
        &mut self,
        state: &mut State,
        slot: u32,
        location: Location,
        present: Value,
        op: MemoryOp,
    ) {
        for other in self.locations.overlaps[location].clone() {
            let Some(last) = state.core.pool.history(other).len().checked_sub(1) else {
                continue;
            };
            let writes = !matches!(op, MemoryOp::Load(_));
            if state.view(slot).get(other) < stamp_of(last) || (writes && last > 0) {
                self.machine.hit(Bound::MixedAccess);
            }
            state.pool_mut().read(Holder::Process(slot), other, last);
            if writes {
                state.pool_mut().close(other);
            }
        }
        self.open_history(state, location, present);
    }

    pub(super) fn open_history(&self, state: &mut State, location: Location, present: Value) {
        match state.core.pool.history(location).last() {
            Some(last) if last.value == present => return,
            // An exclusive store has replaced the value, so the old history no longer applies.
            Some(_) => state.pool_mut().close(location),
            None if self.scenario.has_replica_set() => state.pool_mut().close(location),
            None => {}
        }
        state.pool_mut().open(location, present);
    }

    /// In an atomic function every access synchronizes.
    pub(super) fn order_at(
        &self,
        state: &State,
        slot: u32,
        op: MemoryOp,
        writes: bool,
    ) -> MemoryOrder {
        match self.traits(state, slot).in_atomic {
            true => MemoryOrder::AcquireRelease,
            false => self.scenario.memory().order_of(op, writes),
        }
    }

    fn store(
        &mut self,
        mut state: State,
        slot: u32,
        location: Location,
        op: MemoryOp,
    ) -> Vec<Step> {
        let (address, value) = (self.operand(&state, slot, 0), self.operand(&state, slot, 1));
        let kind = Kind {
            writes: true,
            is_plain: false,
        };
        if let Err(other) = self.note_access(&mut state, slot, location, kind) {
            return vec![self.race(&state, slot, other, true)];
        }
        let (pool, order) = (&state.core.pool, self.order_at(&state, slot, op, true));
        let (gaps, mut steps) = (
            Vec::from_iter(pool.gaps(&state.view(slot), location)),
            Vec::new(),
        );
        for after in gaps.into_iter().rev() {
            let place = WritePosition {
                location,
                after,
                is_glued: false,
            };
            if let Some(state) = self.with_message(state.clone(), slot, place, value, order) {
                let label = StepLabel::Wrote {
                    address,
                    value,
                    newer: (pool.history(location).len() - 1 - after) as u8,
                };
                steps.extend(self.give(state, slot, Value::OK, label));
            }
        }
        steps
    }

    fn load(&mut self, state: &State, slot: u32, location: Location, op: MemoryOp) -> Vec<Step> {
        let (pool, view) = (&state.core.pool, state.view(slot));
        let history = pool.history(location);
        let (mut steps, mut awake) = (Vec::new(), state.clone());
        if pool.has_declined(slot, location) {
            awake.pool_mut().wake(slot, location);
        }
        for index in pool.fresh(slot, location).rev() {
            let seen = self.sees(state, slot, op, history[index].value);
            let Some(seen) =
                seen.filter(|seen| seen.written.is_none() || pool.has_room(location, index))
            else {
                continue;
            };
            let mut state = awake.clone();
            if stamp_of(index) > view.get(location) && !self.switch_view(&mut state) {
                continue;
            }
            let order = self.order_at(&state, slot, op, seen.written.is_some());
            match self.scenario.memory().orders() {
                None => acquire(&mut state, slot, &history[index].view),
                Some(orders)
                    if state
                        .pool_mut()
                        .read_with(slot, (location, index), order, orders) => {}
                Some(_) => continue,
            }
            let place = WritePosition {
                location,
                after: index,
                is_glued: true,
            };
            let newer = (history.len() - 1 - index) as u8;
            steps.extend(self.take(state, slot, place, ReadEvent { newer, ..seen }, order));
        }
        for offer in pool
            .offers
            .iter()
            .filter(|offer| offer.location == location)
        {
            let Some(seen) = self.sees(state, slot, op, offer.value) else {
                continue;
            };
            let mut view = view.clone();
            view.join(&offer.view);
            // For a load the lowest gap serves best, but the place of a write is seen by others.
            let wanted = if seen.written.is_some() {
                usize::MAX
            } else {
                1
            };
            for after in pool.gaps(&view.clone(), location).take(wanted) {
                view.set(location, stamp_of(after) + 1);
                let place = WritePosition {
                    location,
                    after,
                    is_glued: false,
                };
                let mut state = state.clone();
                acquire(&mut state, slot, &view);
                steps.extend(self.take(
                    state,
                    slot,
                    place,
                    ReadEvent {
                        offer: Some(offer.derivation),
                        ..seen
                    },
                    MemoryOrder::AcquireRelease,
                ));
            }
        }
        steps
    }

    /// Goes on with the value that the process has read. An update writes at the place.
    fn take(
        &mut self,
        mut state: State,
        slot: u32,
        place: WritePosition,
        seen: ReadEvent,
        order: MemoryOrder,
    ) -> Vec<Step> {
        let kind = Kind {
            writes: seen.written.is_some(),
            is_plain: false,
        };
        if let Err(other) = self.note_access(&mut state, slot, place.location, kind) {
            return vec![self.race(&state, slot, other, kind.writes)];
        }
        let state = match seen.written {
            Some(value) => self.with_message(state, slot, place, value, order),
            None => Some(state),
        };
        state.map_or_else(Vec::new, |state| {
            self.give(state, slot, seen.value, StepLabel::Read(seen))
        })
    }

    fn with_message(
        &mut self,
        mut state: State,
        slot: u32,
        place: WritePosition,
        value: Value,
        order: MemoryOrder,
    ) -> Option<State> {
        let WritePosition {
            location,
            after,
            is_glued,
        } = place;
        let count = state.core.pool.history(location).len();
        if count >= MAX_MESSAGES {
            self.machine.hit(Bound::Messages);
            return None;
        }
        if after + 1 == count {
            let address = self.locations.addresses[location];
            state.core.memory = self.machine.with_cell(state.core.memory, address, value)?;
        }
        self.machine.work += count as u64;
        let pool = state.pool_mut();
        pool.write(Holder::Process(slot), (location, after), value, is_glued);
        let orders = self.scenario.memory().orders();
        (orders.is_none_or(|orders| pool.release_with(slot, (location, after + 1), order, orders)))
            .then_some(state)
    }

    /// The values that the process could read from the address, the latest last.
    pub(crate) fn visible_values(
        &mut self,
        state: &State,
        slot: u32,
        address: Value,
    ) -> Vec<Value> {
        let (pool, known) = (&state.core.pool, &self.locations.addresses);
        let Some(location) = known.get_index_of(&address) else {
            return Vec::from_iter(self.machine.cell(state.core.memory, address));
        };
        let messages = pool
            .history(location)
            .get(pool.readable(&state.view(slot), location));
        let offers = pool
            .offers
            .iter()
            .filter(|offer| offer.location == location);
        (offers.map(|offer| offer.value))
            .chain(messages.into_iter().flatten().map(|message| message.value))
            .chain(self.machine.cell(state.core.memory, address))
            .collect()
    }

    pub(super) fn forget_block(&mut self, state: &mut State, address: Value) {
        let heap = &self.machine.heap;
        let block = |address| heap.path_of(address).first().copied();
        let is_inside = |other| block(other).is_some() && block(other) == block(address);
        let pool = state.core.pool.clone();
        for location in pool.locations() {
            if is_inside(self.locations.addresses[location]) {
                state.pool_mut().close(location);
            }
        }
        for holder in pool.holders() {
            let is_gone = match holder {
                Holder::SyncObject(lock) => is_inside(lock),
                Holder::ReleasedAt(_, location) => is_inside(self.locations.addresses[location]),
                _ => false,
            };
            if is_gone {
                state.pool_mut().set_view(holder, View::default());
            }
        }
        self.forget_accesses_in(state, |index| is_inside(self.locations.addresses[index]));
    }
}

fn acquire(state: &mut State, slot: u32, view: &View) {
    if !view.is_within(&state.view(slot)) {
        state.pool_mut().acquire(Holder::Process(slot), view);
    }
}
