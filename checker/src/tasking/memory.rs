//! The accesses to shared memory that are operations of their own.

use deadlock_model::{Access, MemoryOp, Value};

use crate::Bound;
use crate::local::Input;
use crate::state::State;
use crate::transition::{Deed, Seen, Step, World};

impl World<'_> {
    pub fn use_memory(&mut self, state: &State, slot: u32, op: MemoryOp) -> Vec<Step> {
        match self.interrupt(state, slot) {
            Some(cause) => self.raise_interrupt(state.clone(), slot, cause),
            None if self.scenario.is_weak() && op != MemoryOp::Store(Access::Exclusive) => {
                self.use_weak_memory(state, slot, op)
            }
            None => self.use_latest(state, slot, op),
        }
    }

    /// Makes the access as sequential consistency has it.
    pub(crate) fn use_latest(&mut self, state: &State, slot: u32, op: MemoryOp) -> Vec<Step> {
        let (mut state, address) = (state.clone(), self.operand(state, slot, 0));
        let deed = match op {
            MemoryOp::Store(_) => Deed::Wrote {
                address,
                value: self.operand(&state, slot, 1),
                newer: 0,
            },
            MemoryOp::Update(_)
                if let Some(old) = self.machine.cell(state.core.memory, address) =>
            {
                let Some(seen) = self.sees(&state, slot, op, old) else {
                    return Vec::new();
                };
                let memory = state.core.memory;
                let changed =
                    (seen.written).and_then(|new| self.machine.with_cell(memory, address, new));
                state.core.memory = changed.unwrap_or(memory);
                return self.give(state, slot, old, Deed::Read(seen));
            }
            _ => Deed::Silent,
        };
        self.advance(state, slot, Input::Access, deed)
    }

    /// What the process's load or update does if it reads this value, unless that cannot be computed.
    pub(crate) fn sees(
        &mut self,
        state: &State,
        slot: u32,
        op: MemoryOp,
        value: Value,
    ) -> Option<Seen> {
        let written = match op {
            MemoryOp::Update(_) => self.machine.written(state.living(slot).local, value),
            _ => Some(None),
        };
        if written.is_none() {
            self.machine.hit(Bound::UnknownData);
        }
        Some(Seen {
            address: self.operand(state, slot, 0),
            value,
            written: written?,
            newer: 0,
        })
    }
}
