//! The accesses that need no history: all under sequential consistency, and those without a race.

use deadlock_model::{Access, MemoryOp, Term, Value};

use super::Holder;
use super::races::Kind;
use crate::Bound;
use crate::semantics::local::Input;
use crate::semantics::state::State;
use crate::semantics::transition::{ReadEvent, Step, StepLabel, World};

impl World<'_> {
    pub fn use_memory(&mut self, state: &State, slot: u32, op: MemoryOp) -> Vec<Step> {
        if let Some(cause) = self.interrupt(state, slot) {
            return self.raise_interrupt(state.clone(), slot, cause);
        }
        match op {
            _ if self.is_checked_for_races(state, slot, op) => self.use_plainly(state, slot, op),
            MemoryOp::Store(Access::Exclusive) | MemoryOp::Load(Access::Presence) => {
                self.use_latest(state, slot, op)
            }
            _ if self.scenario.is_weak() => self.use_weak_memory(state, slot, op),
            _ if self.scenario.finds_races() => self.use_in_order(state, slot, op),
            _ => self.use_latest(state, slot, op),
        }
    }

    /// Unless it races, every write of the variable happens before it, and any later read after.
    fn use_plainly(&mut self, before: &State, slot: u32, op: MemoryOp) -> Vec<Step> {
        let (mut state, mut address) = (before.clone(), self.operand(before, slot, 0));
        if self.machine.heap.has_unknown(address) {
            self.machine.hit(Bound::UnknownData);
        }
        if op == MemoryOp::Free
            && let Some(block) = self.machine.heap.path_of(address).first()
        {
            address = self.machine.heap.make(Term::Address(Value::NIL, *block));
        }
        let location = self.location_for(slot, address);
        let kind = Kind {
            writes: !matches!(op, MemoryOp::Load(_)),
            is_plain: true,
        };
        if let Err(other) = self.note_access(&mut state, slot, location, kind) {
            return vec![self.race(before, slot, other, kind.writes)];
        }
        if let Some(orders) = self.scenario.memory().orders() {
            state.pool_mut().order_plain(slot, location, orders);
        }
        if op == MemoryOp::Free {
            self.forget_block(&mut state, address);
        } else if kind.writes {
            for &number in self.locations.overlaps[location].iter().chain([&location]) {
                if !state.core.pool.history(number).is_empty() {
                    state.pool_mut().close(number);
                }
            }
        }
        match op {
            // A schedule need not tell that an object comes to be.
            MemoryOp::Store(Access::Exclusive) => {
                self.advance(state, slot, Input::Access, StepLabel::Silent)
            }
            _ => self.use_latest(&state, slot, op),
        }
    }

    /// An atomic access under sequential consistency, which synchronizes with the latest write.
    fn use_in_order(&mut self, before: &State, slot: u32, op: MemoryOp) -> Vec<Step> {
        let (mut state, address) = (before.clone(), self.operand(before, slot, 0));
        if state.tasks().has_spawned {
            let (own, sync_object) = (Holder::Process(slot), Holder::SyncObject(address));
            let old = self.machine.cell(state.core.memory, address);
            let written = old.and_then(|old| self.machine.written(state.living(slot).local, old));
            let is_store = matches!(op, MemoryOp::Store(_));
            let kind = Kind {
                writes: is_store || matches!(written, Some(Some(_))),
                is_plain: false,
            };
            if !is_store && !state.core.pool.accesses.is_empty() {
                state
                    .pool_mut()
                    .acquire(own, &before.core.pool.view(sync_object));
            }
            let location = self.location(address);
            if let Err(other) = self.note_access(&mut state, slot, location, kind) {
                return vec![self.race(before, slot, other, kind.writes)];
            }
            if kind.writes && !state.core.pool.accesses.is_empty() {
                let view = state.view(slot);
                state.pool_mut().set_view(sync_object, view);
            }
        }
        self.use_latest(&state, slot, op)
    }

    /// Makes the access as sequential consistency has it.
    pub(crate) fn use_latest(&mut self, state: &State, slot: u32, op: MemoryOp) -> Vec<Step> {
        let (mut state, address) = (state.clone(), self.operand(state, slot, 0));
        let label = match op {
            MemoryOp::Store(_) => StepLabel::Wrote {
                address,
                value: self.operand(&state, slot, 1),
                newer: 0,
            },
            MemoryOp::Update(..)
                if let Some(old) = self.machine.cell(state.core.memory, address) =>
            {
                let Some(seen) = self.sees(&state, slot, op, old) else {
                    return Vec::new();
                };
                let memory = state.core.memory;
                let changed =
                    (seen.written).and_then(|new| self.machine.with_cell(memory, address, new));
                state.core.memory = changed.unwrap_or(memory);
                return self.give(state, slot, old, StepLabel::Read(seen));
            }
            _ => StepLabel::Silent,
        };
        self.advance(state, slot, Input::Access, label)
    }

    /// What the process's load or update does if it reads this value, unless that cannot be computed.
    pub(crate) fn sees(
        &mut self,
        state: &State,
        slot: u32,
        op: MemoryOp,
        value: Value,
    ) -> Option<ReadEvent> {
        self.machine.memory.note_load(&self.machine.heap, value);
        let written = match op {
            MemoryOp::Update(..) => self.machine.written(state.living(slot).local, value),
            _ => Some(None),
        };
        if written.is_none() {
            self.machine.hit(Bound::UnknownData);
        }
        Some(ReadEvent {
            address: self.operand(state, slot, 0),
            value,
            written: written?,
            offer: None,
            newer: 0,
        })
    }
}
