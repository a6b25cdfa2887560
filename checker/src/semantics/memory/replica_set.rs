//! Any number of identical processes without updates, by the simplified semantics of Krishna and
//! others (PODC 2022).
//!
//! What one copy has written, another can write again later. So a state needs no copy, only the
//! offers that some copy could make, and those follow from the messages of the other processes.

use std::collections::VecDeque;

use deadlock_model::{MemoryOp, Op, TaskOp, Value};
use rustc_hash::FxHashMap;

use super::pool::Offer;
use super::{Holder, Location, View, stamp_of};
use crate::Bound;
use crate::bounds::{MAX_OFFERS, MAX_REPLICA_STATES};
use crate::semantics::local::{Action, Input, LocalId};
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::{ReadEvent, Step, StepLabel, World};

/// Where one copy can be. Its memory also has the blocks that it has made for itself.
#[derive(Clone)]
struct Copy {
    local: LocalId,
    memory: Value,
    view: View,
    /// Its accesses to shared memory, while derivations are kept.
    trail: Vec<StepLabel>,
}

/// What one copy of a replica set does.
pub(crate) struct Derivation {
    pub replica_set: u32,
    pub trail: Vec<StepLabel>,
}

impl World<'_> {
    /// Adds every offer that the replica sets can make. One whose copies can fail is put at the failure.
    pub(crate) fn saturate(&mut self, state: &mut State) {
        let replica_sets = state.slots();
        let replica_sets: Vec<u32> = replica_sets
            .filter(|slot| self.action(state, *slot) == Action::ReplicaSet)
            .collect();
        loop {
            let before = state.core.pool.offers.clone();
            for &slot in &replica_sets {
                if let Some(failing) = self.explore_copies(state, slot) {
                    state.living_mut(slot).local = failing;
                    return;
                }
            }
            if state.core.pool.offers == before {
                return;
            }
        }
    }

    fn explore_copies(&mut self, state: &mut State, slot: u32) -> Option<LocalId> {
        let mut open = VecDeque::from([Copy {
            local: self.starting(self.operand(state, slot, 0), &[], None),
            memory: state.core.memory,
            view: state.view(slot),
            trail: Vec::new(),
        }]);
        // A copy that knows of less can do all that one which knows of more can.
        let mut reached: FxHashMap<(LocalId, Value), Vec<View>> = FxHashMap::default();
        for _ in 0..MAX_REPLICA_STATES {
            let copy = open.pop_front()?;
            let views = reached.entry((copy.local, copy.memory)).or_default();
            if views.iter().any(|known| known.is_within(&copy.view)) {
                continue;
            }
            views.push(copy.view.clone());
            if self.machine.local(copy.local).action == Action::Op(Op::Task(TaskOp::Fail)) {
                self.derive(slot, &copy, None);
                return Some(copy.local);
            }
            let mut private = state.clone();
            private.core.memory = copy.memory;
            let supply = self.supply(state, slot);
            for (input, view, label) in self.inputs(state, slot, &copy) {
                let mut trail = copy.trail.clone();
                trail.extend(label.filter(|_| self.derivations.is_some()));
                let stepped = self.machine.step(copy.local, input, supply, &private);
                self.machine.work += 1;
                open.extend(stepped.successors.iter().map(|next| Copy {
                    local: next.local,
                    memory: next.memory.unwrap_or(copy.memory),
                    view: view.clone(),
                    trail: trail.clone(),
                }));
            }
        }
        self.machine.hit(Bound::ReplicaSet);
        None
    }

    /// The ways in which the copy's operation can go, each with its view afterwards and its access.
    fn inputs(
        &mut self,
        state: &mut State,
        slot: u32,
        copy: &Copy,
    ) -> Vec<(Input, View, Option<StepLabel>)> {
        let local = self.machine.local(copy.local).clone();
        let (operands, mut view) = (local.operands, copy.view.clone());
        let input = match local.action {
            Action::Start => Input::Begin,
            Action::Op(Op::Yield | Op::Task(TaskOp::Spin | TaskOp::Sleep)) => {
                Input::Result(Value::OK)
            }
            Action::Op(Op::Task(TaskOp::Choose)) => {
                let choices = self.choices(operands[0]).into_iter();
                return choices
                    .map(|choice| (Input::Result(choice), view.clone(), None))
                    .collect();
            }
            Action::Op(Op::Memory(op @ (MemoryOp::Load(_) | MemoryOp::Store(_))))
                if let Some(present) = self.machine.cell(state.core.memory, operands[0]) =>
            {
                let location = self.location(operands[0]);
                if state.core.pool.history(location).is_empty() {
                    state.pool_mut().open(location, present);
                }
                if matches!(op, MemoryOp::Load(_)) {
                    return readings(state, (location, operands[0]), &view);
                }
                raise_to_gap(state, location, &mut view);
                let label = Some(StepLabel::Wrote {
                    address: operands[0],
                    value: operands[1],
                    newer: 0,
                });
                if self.add_offer(state, location, operands[1], &view) {
                    self.derive(slot, copy, label);
                }
                return vec![(Input::Result(Value::OK), view, label)];
            }
            Action::Op(Op::Memory(MemoryOp::Load(_) | MemoryOp::Store(_) | MemoryOp::Free)) => {
                Input::Access
            }
            Action::Finish { .. } => {
                let pid = self.machine.pid(slot);
                let location = self.location(pid);
                if self.add_offer(state, location, operands[0], &view) {
                    self.derive(slot, copy, None);
                }
                return Vec::new();
            }
            Action::Op(Op::Task(TaskOp::Halt)) => return Vec::new(),
            _ => {
                self.machine.hit(Bound::ReplicaSet);
                return Vec::new();
            }
        };
        vec![(input, view, None)]
    }

    fn derive(&mut self, replica_set: u32, copy: &Copy, last: Option<StepLabel>) {
        if let Some(derivations) = &mut self.derivations {
            let trail = copy.trail.iter().copied().chain(last).collect();
            derivations.push(Derivation { replica_set, trail });
        }
    }

    /// Gives whether the offer is new. Its derivation is then the next.
    fn add_offer(
        &mut self,
        state: &mut State,
        location: Location,
        value: Value,
        view: &View,
    ) -> bool {
        let is_alike = |offer: &Offer| (offer.location, offer.value) == (location, value);
        let offers = &state.core.pool.offers;
        if (offers.iter()).any(|offer| is_alike(offer) && offer.view.is_within(view)) {
            return false;
        }
        // The blocks of all copies have the same names, so none can be shown to another process.
        let is_private = !self.machine.heap.path_of(value).is_empty()
            && self.machine.is_freed(state.core.memory, value);
        if is_private || offers.len() >= MAX_OFFERS {
            self.machine.hit(Bound::ReplicaSet);
            return false;
        }
        let offers = &mut state.pool_mut().offers;
        offers.retain(|offer| !is_alike(offer) || !view.is_within(&offer.view));
        let offer = Offer {
            location,
            value,
            view: view.clone(),
            derivation: self.derivations.as_ref().map_or(0, Vec::len),
        };
        insert_sorted(offers, offer);
        true
    }

    /// What copies of the replica set can end with.
    pub(crate) fn endings(&mut self, state: &State, replica_set: u32) -> Vec<(Value, View)> {
        let pid = self.machine.pid(replica_set);
        let location = self.location(pid);
        let offers = state.core.pool.offers.iter();
        let own = offers.filter(|offer| offer.location == location);
        own.map(|offer| (offer.value, offer.view.clone())).collect()
    }

    /// A join awaits every copy, but only one is held to have ended. That loses no run, and a
    /// failure that it adds does not replay with explicit copies.
    pub(crate) fn join_replica_set(
        &mut self,
        state: &State,
        slot: u32,
        replica_set: u32,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        for (value, view) in self.endings(state, replica_set) {
            let mut state = state.clone();
            state.remove(replica_set);
            state.pool_mut().acquire(Holder::Process(slot), &view);
            let result = self.machine.heap.tagged("down", value);
            steps.extend(self.give(state, slot, result, StepLabel::SawEnd(replica_set)));
        }
        steps
    }
}

fn readings(
    state: &State,
    (location, address): (Location, Value),
    own: &View,
) -> Vec<(Input, View, Option<StepLabel>)> {
    let pool = &state.core.pool;
    let reading = |value, view, offer| {
        let seen = ReadEvent {
            address,
            value,
            written: None,
            newer: 0,
            offer,
        };
        (Input::Result(value), view, Some(StepLabel::Read(seen)))
    };
    let joined = |other: &View| {
        let mut view = own.clone();
        view.join(other);
        view
    };
    let messages = pool.history(location)[pool.readable(own, location)].iter();
    let messages = messages.map(|message| reading(message.value, joined(&message.view), None));
    let offers = pool
        .offers
        .iter()
        .filter(|offer| offer.location == location);
    let offers = offers.map(|offer| {
        let mut view = joined(&offer.view);
        raise_to_gap(state, location, &mut view);
        reading(offer.value, view, Some(offer.derivation))
    });
    messages.chain(offers).collect()
}

/// Moves the view into the lowest gap ahead of it that has room, as the last one always has.
fn raise_to_gap(state: &State, location: Location, view: &mut View) {
    let gap = state.core.pool.gaps(view, location).next();
    view.set(location, stamp_of(gap.unwrap_or_default()) + 1);
}
