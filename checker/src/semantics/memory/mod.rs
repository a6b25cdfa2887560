//! Weak memory, as views of histories, and the data races of any memory.
//!
//! The memory of a state keeps the last value of each variable in modification order. Its pool has
//! the earlier ones that some process may still read.

mod accesses;
mod declining;
mod forget;
mod latest;
mod orders;
mod pool;
mod races;
mod replica_set;
mod seq_cst;
mod stamps;
mod synchronize;
mod view;

use std::rc::Rc;

use deadlock_model::{Interner, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use pool::{Holder, Pool};
pub(crate) use races::{Races, is_plain};
pub(crate) use replica_set::Derivation;
pub(crate) use stamps::{Location, MAX_MESSAGES, stamp_of};
pub(crate) use synchronize::FENCES;
pub(crate) use view::View;

use crate::Bound;
use crate::semantics::state::State;
use crate::semantics::transition::World;

#[derive(Default)]
pub(crate) struct Locations {
    addresses: Interner<Value>,
    /// For each, the others that are a part of it or that it is a part of.
    overlaps: Vec<Vec<Location>>,
    /// The locations in each block.
    by_block: FxHashMap<Value, Vec<Location>>,
    /// The processes that some run has seen use each.
    users: Vec<SmallVec<[u32; 4]>>,
    /// Those that have lost messages which only other processes than their users could read.
    trimmed: FxHashSet<Location>,
    /// Those of them that another process has then used. A new one is a hazard.
    pub widely_used: FxHashSet<Location>,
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
            let block = self.machine.heap.path_of(address).first().copied();
            let others = block.and_then(|value| self.locations.by_block.get(&value));
            let others = others.cloned().unwrap_or_default();
            self.machine.work += others.len() as u64;
            let overlaps: Vec<Location> = (others.into_iter())
                .filter(|other| {
                    let other = self.locations.addresses[*other];
                    self.lies_in(address, other) || self.lies_in(other, address)
                })
                .collect();
            if let Some(block) = block {
                let inside = self.locations.by_block.entry(block).or_default();
                inside.push(location);
            }
            for other in &overlaps {
                self.locations.overlaps[*other].push(location);
            }
            self.locations.overlaps.push(overlaps);
            self.locations.users.push(SmallVec::new());
        }
        location
    }

    /// The location of an address that this process uses.
    pub(crate) fn location_for(&mut self, slot: u32, address: Value) -> Location {
        let location = self.location(address);
        let users = &mut self.locations.users[location];
        if !users.contains(&slot) {
            users.push(slot);
            if self.locations.trimmed.contains(&location) {
                self.locations.widely_used.insert(location);
            }
        }
        location
    }

    pub(crate) fn lies_in(&self, part: Value, whole: Value) -> bool {
        if part == whole {
            return true;
        }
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
