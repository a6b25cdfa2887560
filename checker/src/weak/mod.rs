//! Release-Acquire memory: every load acquires, every store releases, and an update does both.
//!
//! The memory of a state keeps the last value of each variable in modification order. Its pool has
//! the earlier ones that some process may still read.

mod accesses;
mod crowd;
mod forget;
mod pool;
mod synchronize;
mod view;

use std::rc::Rc;

use deadlock_model::{Interner, Value};

pub(crate) use pool::{Holder, Pool};
pub(crate) use synchronize::FENCES;
pub(crate) use view::{Location, MAX_MESSAGES, View, stamp_of};

use crate::Bound;
use crate::state::State;
use crate::transition::World;

#[derive(Default)]
pub(crate) struct Locations {
    addresses: Interner<Value>,
    /// For each, the others that are a part of it or that it is a part of.
    overlaps: Vec<Vec<Location>>,
}

impl State {
    pub fn pool_mut(&mut self) -> &mut Pool {
        Rc::make_mut(&mut self.core.pool)
    }

    pub fn view(&self, slot: u32) -> View {
        self.core.pool.view(Holder::Process(slot))
    }
}

impl World<'_> {
    fn location(&mut self, address: Value) -> Location {
        let (location, is_new) = self.locations.addresses.insert_full(address);
        if is_new {
            let others = 0..location;
            let overlaps: Vec<Location> = others
                .filter(|other| {
                    let other = self.locations.addresses[*other];
                    self.lies_in(address, other) || self.lies_in(other, address)
                })
                .collect();
            for other in &overlaps {
                self.locations.overlaps[*other].push(location);
            }
            self.locations.overlaps.push(overlaps);
            self.machine.work += location as u64;
        }
        location
    }

    fn lies_in(&self, part: Value, whole: Value) -> bool {
        let heap = &self.machine.heap;
        let path = heap.path_of(whole);
        !path.is_empty() && heap.path_of(part).starts_with(&path)
    }

    /// Counts a view switch. Gives whether the bound allows it.
    fn switch_view(&mut self, state: &mut State) -> bool {
        let Some(bound) = self.scenario.limits.view_switches else {
            return true;
        };
        if self.is_probing {
            return true;
        }
        if state.core.switches >= bound {
            self.machine.hit(Bound::ViewSwitches);
            return false;
        }
        state.core.switches += 1;
        true
    }
}
