//! Data races: conflicting accesses, one of them plain, of which neither happens before the other.
//!
//! A state lists the accesses that a later one could race with, and each view says which of them
//! happen before. So a race shows in whichever order the two are made, and plain accesses are eager.

use deadlock_model::{Access, Interner, MemoryOp, Op, TaskOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Holder, Location, Pool};
use crate::semantics::local::{Action, Local, LocalId};
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::{Step, StepLabel, World};

pub(crate) type AccessId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub writes: bool,
    pub is_plain: bool,
}

impl Kind {
    fn is_plain_write(self) -> bool {
        self.is_plain && self.writes
    }

    fn conflicts_with(self, other: Self) -> bool {
        (self.writes || other.writes) && (self.is_plain || other.is_plain)
    }

    /// Whether all that conflicts with the other conflicts with it.
    fn covers(self, other: Self) -> bool {
        self.writes >= other.writes && self.is_plain >= other.is_plain
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Record {
    location: Location,
    pub kind: Kind,
    /// A plain write is the only listed access of its variable, so states need not differ in its author.
    pub author: Option<u32>,
    /// It tells the access from those of ended processes that had the same number.
    generation: u32,
}

#[derive(Default)]
pub(crate) struct Races {
    records: Interner<Record>,
    /// The accesses that some run has made once there was a second process, each with its author.
    seen: FxHashMap<Location, Vec<(Kind, u32)>>,
    /// Those that another process has been seen to conflict with. A new one is a hazard.
    pub rivalled: FxHashSet<(Location, Kind)>,
}

pub(crate) fn is_plain(op: MemoryOp) -> bool {
    use Access::{Exclusive, Plain, Volatile};
    matches!(
        op,
        MemoryOp::Free
            | MemoryOp::Load(Plain | Volatile)
            | MemoryOp::Store(Plain | Volatile | Exclusive)
    )
}

impl Pool {
    pub(super) fn drop_accesses(&mut self, gone: &[AccessId]) {
        if !gone.is_empty() {
            self.accesses.retain(|access| !gone.contains(access));
            let is_affected = |view: &super::View| gone.iter().any(|number| view.knows(*number));
            self.change_views(is_affected, |view| view.forget(gone));
        }
    }

    /// Whether the same accesses are listed, and are known in the same places.
    pub fn has_same_accesses(&self, other: &Self) -> bool {
        fn known(pool: &Pool) -> impl Iterator<Item = &[AccessId]> {
            let lists = pool.views().map(|view| view.known());
            lists.filter(|list| !list.is_empty())
        }
        self.accesses == other.accesses
            && (self.accesses.is_empty() || known(self).eq(known(other)))
    }
}

impl World<'_> {
    /// Whether the process is at an access whose only effect on others is that it may race.
    pub(crate) fn is_checked_for_races(&self, state: &State, slot: u32, op: MemoryOp) -> bool {
        self.scenario.finds_races() && is_plain(op) && !self.traits(state, slot).in_atomic
    }

    /// Whether this access could race, now or later, and so must be made even if it is in vain.
    pub(crate) fn may_race(&self, state: &State, access: LocalId) -> bool {
        let local = self.machine.local(access);
        let (address, known) = (local.operands[0], &self.locations.addresses);
        let is_near =
            |id: &AccessId| self.lies_in(address, known[self.races.records[*id as usize].location]);
        self.scenario.finds_races()
            && (matches!(local.action, Action::Op(Op::Memory(op)) if is_plain(op))
                || state.core.pool.accesses.iter().any(is_near)
                || self.races.rivalled.iter().any(|pair| !pair.1.is_plain))
    }

    /// Lists the access that the process is making. Gives an earlier one that it races with.
    pub(super) fn note_access(
        &mut self,
        state: &mut State,
        slot: u32,
        location: Location,
        kind: Kind,
    ) -> Result<(), AccessId> {
        if !self.scenario.finds_races() {
            return Ok(());
        }
        let (view, overlaps) = (state.view(slot), &self.locations.overlaps[location]);
        let mut outdated = Vec::new();
        for &id in &state.core.pool.accesses {
            let other = self.races.records[id as usize];
            if other.location != location && !overlaps.contains(&other.location) {
                continue;
            }
            if !view.knows(id) && kind.conflicts_with(other.kind) {
                return Err(id);
            }
            let is_inside = self.lies_in(
                self.locations.addresses[other.location],
                self.locations.addresses[location],
            );
            outdated.extend((is_inside && view.knows(id) && kind.covers(other.kind)).then_some(id));
        }
        if !state.tasks().has_spawned {
            return Ok(());
        }
        self.note_rivals(location, kind, slot);
        if self.is_listed(location, kind) {
            let author = (!kind.is_plain_write()).then_some(slot);
            let mut ids = (0..).map(|generation| {
                let record = Record {
                    location,
                    kind,
                    author,
                    generation,
                };
                self.races.records.insert_full(record).0 as AccessId
            });
            let is_free =
                |id: &AccessId| !state.core.pool.accesses.contains(id) || outdated.contains(id);
            let id = ids.find(is_free).expect("few accesses are listed");
            let pool = state.pool_mut();
            pool.drop_accesses(&outdated);
            insert_sorted(&mut pool.accesses, id);
            let mut view = pool.view(Holder::Process(slot));
            view.learn(id);
            pool.set_view(Holder::Process(slot), view);
        }
        Ok(())
    }

    /// To list an access tells states apart, so most are listed only once they have had a rival.
    fn is_listed(&self, location: Location, kind: Kind) -> bool {
        kind.is_plain_write() || self.races.rivalled.contains(&(location, kind))
    }

    fn note_rivals(&mut self, location: Location, kind: Kind, slot: u32) {
        let seen = self.races.seen.entry(location).or_default();
        if seen.contains(&(kind, slot)) {
            return;
        }
        seen.push((kind, slot));
        for &place in self.locations.overlaps[location].iter().chain([&location]) {
            for &(other, author) in self.races.seen.get(&place).into_iter().flatten() {
                // A later thread can have the number of one that has ended.
                let is_other = author != slot || self.origin(slot).is_some();
                if is_other && kind.conflicts_with(other) {
                    let pair = [(location, kind), (place, other)].into_iter();
                    self.races
                        .rivalled
                        .extend(pair.filter(|pair| !pair.1.is_plain_write()));
                }
            }
        }
    }

    /// Stops the process at its access. The operands of the failure say what it races with.
    pub(super) fn race(
        &mut self,
        before: &State,
        slot: u32,
        other: AccessId,
        writes: bool,
    ) -> Step {
        let mut state = before.clone();
        let local = self.machine.local(state.living(slot).local).clone();
        let verb = match local.action {
            Action::Op(Op::Memory(MemoryOp::Free)) => "frees",
            _ if writes => "writes",
            _ => "reads",
        };
        let heap = &mut self.machine.heap;
        let operands = [heap.atom(verb), local.operands[0], heap.int(other.into())];
        state.living_mut(slot).local = self.machine.intern(Local {
            action: Action::Op(Op::Task(TaskOp::Fail)),
            operands: operands[..].into(),
            ..local
        });
        Step {
            state,
            slot,
            label: StepLabel::Silent,
        }
    }

    /// The earlier access and its address, if the process has failed by a race.
    pub(crate) fn raced_with(&self, state: &State, slot: u32) -> Option<(Record, Value)> {
        let local = self.machine.local(state.living(slot).local);
        let id = local.operands.get(2);
        let id = id.filter(|_| local.action == Action::Op(Op::Task(TaskOp::Fail)))?;
        let record = self.races.records[self.machine.heap.as_int(*id)? as usize];
        Some((record, self.locations.addresses[record.location]))
    }

    pub(super) fn forget_accesses_in(&self, state: &mut State, is_gone: impl Fn(Location) -> bool) {
        let listed = state.core.pool.accesses.iter().copied();
        let gone = listed.filter(|id| is_gone(self.races.records[*id as usize].location));
        let gone = Vec::from_iter(gone);
        if !gone.is_empty() {
            state.pool_mut().drop_accesses(&gone);
        }
    }
}
