//! The state space of a closed program, for the searches that visit all of it.
//!
//! The transition function is slow, since it works on whole states. It is asked once for what a
//! process can do given the few cells that this depends on. After that a transition only copies codes
//! into a row, which allocates nothing and needs nothing that threads cannot share.

mod ample;
mod cache;
mod cells;
mod macro_step;
mod obligation;
mod offer;
mod paths;
mod reader;
mod store;
mod symmetry;

use std::rc::Rc;

use deadlock_model::{TaskOp, Value};
use smallvec::SmallVec;

pub(crate) use obligation::{Demand, NO_OBLIGATION, Obligation, ObligationId};
pub(crate) use reader::{Batch, Reader, Target};
pub(crate) use store::StateId;

use crate::bounds::LEAST_PASS_STATES;
use crate::reduction::futures::Futures;
use crate::semantics::state::State;
use crate::semantics::tasking::Turns;
use crate::semantics::transition::{Move, World};
use crate::{Bound, Interleaving};
use cache::Cache;
use cells::{Cells, Code, READINGS, code_at};
use obligation::Obligations;
use offer::{Halt, Offer};
use reader::{Rows, choose, goes_alone};
use store::Store;
use symmetry::Symmetry;

type Slots = SmallVec<[u32; 32]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Breadth {
    Ample,
    Full,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub target: StateId,
    pub obligation: ObligationId,
}

/// The successors of a state. All but the edges is known only if no ample set has cut it short.
#[derive(Default)]
pub(crate) struct Expansion {
    pub edges: Vec<Edge>,
    /// No macro step was left out.
    pub is_full: bool,
    pub needs_review: bool,
    /// No process can run, and one waits with a deadline.
    pub may_expire: bool,
    /// Those that can move by themselves, and those of them that are about to take a lock.
    pub enabled: Vec<u32>,
    pub at_lock: Vec<u32>,
    /// Those that a real run would go on with, though the model has no step for them.
    pub halted: Vec<u32>,
    /// One of those is about to end the whole program.
    pub can_stop: bool,
    /// One bit for each of the first processes whose followed macro steps are active.
    pub active: u64,
    /// Some process polls in vain.
    pub has_spinner: bool,
}

pub(crate) struct Space<'a> {
    pub world: World<'a>,
    cells: Cells,
    cache: Cache,
    futures: Futures,
    obligations: Obligations,
    symmetry: Symmetry,
    store: Store,
    rows: Rows,
    /// The hazards that the cached macro steps took into account.
    hazards: usize,
    memory_hazards: usize,
    pass_length: usize,
    is_outdated: bool,
}

impl<'a> Space<'a> {
    pub fn new(world: World<'a>) -> Self {
        Self {
            cells: Cells::new(symmetry::applies(world.scenario)),
            world,
            symmetry: Symmetry::default(),
            cache: Cache::default(),
            futures: Futures::default(),
            obligations: Obligations::new(),
            store: Store::default(),
            rows: Rows::default(),
            hazards: 0,
            memory_hazards: 0,
            pass_length: LEAST_PASS_STATES / 2,
            is_outdated: false,
        }
    }

    /// Forgets all states but keeps what has been learned, and gives the number of initial states.
    pub fn begin_pass(&mut self) -> usize {
        if self.has_new_hazard() {
            (self.hazards, self.memory_hazards) =
                (self.world.hazard_count(), self.world.memory_hazard_count());
            self.world.heed_hazards();
            self.world.turns = Turns::default();
            (self.cache, self.symmetry, self.cells.legend.distinct) = Default::default();
        }
        (self.futures.has_grown, self.is_outdated) = (false, false);
        self.pass_length = self.pass_length.max(self.len() * 3 / 2);
        self.store = Store::default();
        let nothing = State::default();
        for step in self.world.steps(&nothing, Move::Boot) {
            let writes = self.cells.changes(&self.world, &nothing, &step.state);
            self.rows.row.clear();
            let packed = self.rows.packed_with(&writes);
            self.store.insert(packed, store::hash(packed));
        }
        self.len()
    }

    /// Whether some step was wrongly taken to be eager.
    pub fn has_new_hazard(&self) -> bool {
        match self.world.scenario.interleaving {
            Interleaving::Reduced => self.world.hazard_count() != self.hazards,
            _ => self.world.memory_hazard_count() != self.memory_hazards,
        }
    }

    /// Whether this pass may have left out runs that matter, so that it proves nothing.
    pub fn is_stale(&self) -> bool {
        self.has_new_hazard() || (self.reduces() && self.futures.has_grown)
    }

    /// A stale pass goes on for a while, since the next one gains by all that it learns.
    pub fn is_pass_over(&self) -> bool {
        self.is_outdated || (self.is_stale() && self.len() >= self.pass_length)
    }

    /// Steps that were made elsewhere may have changed what the cached ones would do.
    pub fn end_pass_if_outdated(&mut self) {
        self.is_outdated = self.has_new_hazard();
    }

    fn reduces(&self) -> bool {
        let scenario = self.world.scenario;
        scenario.uses_ample_sets && scenario.interleaving == Interleaving::Reduced
    }

    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// The bound that the search has reached, given its own states and bytes.
    pub fn bound(&self, states: usize, bytes: usize) -> Option<Bound> {
        let limits = self.world.scenario.limits;
        let tables = self.cache.size_in_bytes() + self.futures.size_in_bytes() + self.cells.bytes;
        let all = bytes + tables + self.store.size_in_bytes() + self.world.machine.size_in_bytes();
        (states >= limits.states || self.world.machine.work >= limits.work)
            .then_some(Bound::States)
            .or((all >= limits.bytes).then_some(Bound::Memory))
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader {
            legend: &self.cells.legend,
            cache: &self.cache,
            threats: self.reduces().then_some(&self.futures.threats),
            store: &self.store,
        }
    }

    pub fn insert(&mut self, packed: &[u8], hash: u64) -> StateId {
        self.store.insert(packed, hash)
    }

    pub fn obligation(&self, id: ObligationId) -> &Obligation {
        self.obligations.get(id)
    }

    pub fn state(&mut self, id: StateId) -> State {
        self.store.unpack(id, &mut self.rows.row);
        self.cells.state(&mut self.world, &self.rows.row)
    }

    /// A number that is the same for states with the same readings.
    pub fn readings_code(&mut self, id: StateId) -> Code {
        self.store.unpack(id, &mut self.rows.row);
        code_at(&self.rows.row, READINGS)
    }

    pub fn readings(&self, code: Code) -> Rc<[Value]> {
        self.cells.readings(code)
    }

    /// Adds the successors of a state to the store.
    pub fn expand(&mut self, id: StateId, breadth: Breadth, expansion: &mut Expansion) {
        let mut rows = std::mem::take(&mut self.rows);
        self.store.unpack(id, &mut rows.row);
        let reduces = breadth == Breadth::Ample && self.reduces();
        // Justice asks who is enabled in every state.
        let needs_all = !reduces || self.world.scenario.watch.is_some();
        let mut state = None;
        let mut slots = self.candidates(&rows.row, breadth, &mut state);
        let (count, passing) = self.prepare((&rows.row, state), &slots, needs_all);
        slots.truncate(count);
        slots.sort_unstable();
        let legend = &self.cells.legend;
        let offer = |slot: &u32| {
            let own = passing.iter().find(|offer| offer.slot == *slot);
            own.or_else(|| self.cache.find(*slot, &rows.row, legend))
        };
        let offers: SmallVec<[&Offer; 32]> = slots.iter().filter_map(offer).collect();
        let chosen = choose(&offers, reduces.then_some(&self.futures.threats));
        expansion.describe(&offers);
        expansion.is_full = chosen.is_everything();
        let active = chosen.offers(&offers).filter(|offer| offer.is_active);
        expansion.active = active.fold(0, |all, offer| {
            all | 1_u64.checked_shl(offer.slot).unwrap_or(0)
        });
        for effect in chosen.effects(&offers) {
            let packed = rows.packed_with(&effect.writes);
            expansion.edges.push(Edge {
                target: self.store.insert(packed, store::hash(packed)),
                obligation: effect.obligation,
            });
        }
        drop(offers);
        self.rows = rows;
    }

    /// The processes whose offers count, in the order in which one may go alone.
    fn candidates(&mut self, row: &[Code], breadth: Breadth, state: &mut Option<State>) -> Slots {
        let mut slots = Slots::from_slice(self.cells.legend.living(row));
        if breadth == Breadth::Ample && self.cells.legend.may_have_twins(row) {
            let state = state.get_or_insert_with(|| self.cells.state(&mut self.world, row));
            let spare = self
                .symmetry
                .spare_twins(&mut self.world, state, &mut self.cells.legend);
            slots.retain(|slot| spare.binary_search_by_key(slot, |pair| pair.0).is_err());
            for (number, twin) in spare {
                self.learn_from_twin(state, number, twin);
            }
        }
        if self.world.is_declining {
            let state = state.get_or_insert_with(|| self.cells.state(&mut self.world, row));
            slots.sort_by_cached_key(|slot| self.world.urgency(state, *slot));
        }
        slots
    }

    /// Works out the offers that the cache lacks, up to the first that can go alone unless all are
    /// needed. Gives how many processes that covers, and the offers that cannot be cached.
    fn prepare(
        &mut self,
        (row, mut state): (&[Code], Option<State>),
        slots: &[u32],
        needs_all: bool,
    ) -> (usize, Vec<Offer>) {
        let (mut passing, mut count) = (Vec::new(), 0);
        for &slot in slots {
            count += 1;
            if cfg!(debug_assertions) {
                self.audit(row, slot, &mut state);
            }
            let known = self.cache.find(slot, row, &self.cells.legend);
            let is_alone = known.map(goes_alone).unwrap_or_else(|| {
                let state = state.get_or_insert_with(|| self.cells.state(&mut self.world, row));
                let (offer, questions) = self.survey((row, state), slot, None);
                let is_alone = goes_alone(&offer);
                match questions {
                    Some(list) => self.cache.insert(row, &self.cells.legend, list, offer),
                    None => passing.push(offer),
                }
                is_alone
            });
            if is_alone && !needs_all {
                break;
            }
        }
        (count, passing)
    }

    /// So every test of a whole program also tests the table of footprints.
    fn audit(&mut self, row: &[Code], slot: u32, state: &mut Option<State>) {
        let Some(known) = self.cache.find(slot, row, &self.cells.legend).cloned() else {
            return;
        };
        let state = state.get_or_insert_with(|| self.cells.state(&mut self.world, row));
        let (fresh, _) = self.survey((row, state), slot, None);
        let essence = |offer: &Offer| (offer.effects.clone(), offer.can_run, offer.can_tick);
        assert!(
            self.has_new_hazard() || essence(&known) == essence(&fresh),
            "a footprint is too small: {known:?} is not {fresh:?}"
        );
    }

    /// Lets the waits with a deadline give up, and gives the processes that do.
    pub fn expire(&mut self, id: StateId, edges: &mut Vec<Edge>) -> Vec<u32> {
        let state = self.state(id);
        let mut rows = std::mem::take(&mut self.rows);
        let timed = self.world.timed_waiters(&state);
        for &slot in &timed {
            let (offer, _) = self.survey((&rows.row, &state), slot, Some(Move::Expire(slot)));
            for effect in &offer.effects {
                let packed = rows.packed_with(&effect.writes);
                edges.push(Edge {
                    target: self.store.insert(packed, store::hash(packed)),
                    obligation: effect.obligation,
                });
            }
        }
        self.rows = rows;
        timed
    }
}

impl Expansion {
    fn describe(&mut self, offers: &[&Offer]) {
        let enabled = || {
            offers
                .iter()
                .filter(|offer| offer.can_run || offer.can_tick)
        };
        let at_lock = enabled().filter(|offer| offer.op == Some(TaskOp::Lock));
        self.edges.clear();
        self.enabled.clear();
        self.enabled.extend(enabled().map(|offer| offer.slot));
        self.at_lock.clear();
        self.at_lock.extend(at_lock.map(|offer| offer.slot));
        self.halted.clear();
        let halted = offers.iter().filter(|offer| offer.halt.is_some());
        self.halted.extend(halted.map(|offer| offer.slot));
        self.can_stop = offers.iter().any(|offer| offer.halt == Some(Halt::Program));
        self.needs_review = offers.iter().any(|offer| offer.needs_review);
        self.may_expire = reader::may_expire(offers);
        self.has_spinner =
            (offers.iter()).any(|offer| offer.op == Some(TaskOp::Spin) && !offer.can_run);
    }
}
