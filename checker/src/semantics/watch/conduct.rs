//! The readings of atoms about what processes are doing, or have done last.

use deadlock_model::{Heap, Value};

use super::Truth;
use super::groups::{Membership, pack, unpack};
use crate::CodeRange;
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::World;

/// Stands for the members that have ended, whose latest message action stays their latest.
const DEPARTED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Conduct {
    /// The processes of which the atom is true.
    holders: Vec<u32>,
    /// Those of which that is not known.
    doubtful: Vec<u32>,
    /// The requests with the atom's tag that await a reply, by the owner and the serial of the handle.
    pub requests: Vec<[u32; 2]>,
}

impl Conduct {
    pub fn of(heap: &Heap, reading: Value) -> Self {
        let [holders, doubtful, requests] = unpack(heap, reading);
        Self {
            holders,
            doubtful,
            requests: requests.as_chunks().0.to_vec(),
        }
    }

    pub fn reading(&self, heap: &mut Heap) -> Value {
        let requests = self.requests.as_flattened();
        pack(heap, &[&self.holders, &self.doubtful, requests])
    }

    pub fn set(&mut self, slot: u32, truth: Truth) {
        self.holders.retain(|holder| *holder != slot);
        self.doubtful.retain(|number| *number != slot);
        match truth {
            Truth::Known(true) => insert_sorted(&mut self.holders, slot),
            Truth::Known(false) => {}
            _ => insert_sorted(&mut self.doubtful, slot),
        }
    }

    /// Forgets a process that has ended. What was true of it may stay true of its group.
    pub fn strike(&mut self, slot: u32, stays: bool) {
        for list in [&mut self.holders, &mut self.doubtful] {
            if stays && list.contains(&slot) {
                insert_sorted(list, DEPARTED);
            }
            list.retain(|number| *number != slot);
        }
        self.requests.retain(|request| request[0] != slot);
    }

    /// A new member takes the place of those that have ended.
    pub fn forget_departed(&mut self) {
        self.set(DEPARTED, Truth::Known(false));
    }

    pub fn truth(&self, membership: &Membership) -> Truth {
        let counts = |slot: &u32| *slot == DEPARTED || membership.members.contains(slot);
        match self.holders.iter().any(counts) {
            false if self.doubtful.iter().any(counts) => Truth::Unknown,
            truth => Truth::Known(truth),
        }
    }
}

impl World<'_> {
    /// A function that has made a tail call still counts, until a named one has taken its place.
    pub(super) fn is_within(&self, ranges: &[CodeRange], state: &State, slot: u32) -> bool {
        let Some(process) = state.process(slot) else {
            return false;
        };
        let mut is_replaced = false;
        self.machine
            .local(process.local)
            .frames
            .iter()
            .any(|frame| {
                let site = frame.site;
                is_replaced &= frame.saved.is_none();
                let covers = |code_range: &CodeRange| {
                    code_range.function == site.function && code_range.labels.contains(&site.label)
                };
                let is_inside = !is_replaced && ranges.iter().any(covers);
                is_replaced |= self.is_named(site.function);
                is_inside
            })
    }
}
