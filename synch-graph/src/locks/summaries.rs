//! For each routine, callees first: what it holds at each exit, and what it does on the way.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use deadlock_model::locking::{Action, Locking, Path, Routine, RoutineId, Term, VariableId};
use deadlock_model::{Label, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::LockDefect;
use super::bounds::{MAX_EXPECTED_DEPTH, MAX_PASSES};
use super::facts::Facts;
use super::holds::{Hold, Holds, Mode};
use super::hooks::Hooks;
use super::roles::Roles;
use super::simulation::Property;
use super::trail::Trail;
use super::usage::Usage;
use super::walk::Walk;

const STACK_RESERVE: usize = 128 << 10;
const STACK_GROWTH: usize = 4 << 20;

#[derive(Clone, Debug)]
pub(super) struct Raised {
    /// `None` for whatever a call that can fail may raise.
    pub name: Option<Name>,
    pub trail: Rc<Trail>,
    /// A handler of this routine has taken it.
    pub is_expected: bool,
    /// It comes from the world outside.
    pub is_from_input: bool,
    /// It comes from a call, in this routine, of code that was not scanned.
    pub is_foreign: bool,
}

impl Raised {
    /// Nothing but a handler for it suggests that it can happen.
    pub fn is_far_fetched(&self) -> bool {
        self.name.is_none()
            && (!(self.is_from_input || self.is_foreign) || self.trail.depth > MAX_EXPECTED_DEPTH)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub holds: Holds,
    pub facts: Facts,
    /// The exception that is on its way or being handled.
    pub raised: Option<Raised>,
    /// The last exception that every path here has handled.
    pub handled: Option<Raised>,
    /// The locks that some path here has taken and released.
    pub released: Vec<Path>,
}

impl Property for State {
    fn is_like(&self, other: &Self) -> bool {
        let exception = |state: &Self| {
            state
                .raised
                .as_ref()
                .map(|raised| (raised.name, raised.is_expected))
        };
        self.holds.is_like(&other.holds) && exception(self) == exception(other)
    }

    fn join(&mut self, other: &Self) -> bool {
        let mut has_changed = self.facts.join(&other.facts);
        for lock in &other.released {
            if !self.released.contains(lock) {
                self.released.push(lock.clone());
                has_changed = true;
            }
        }
        if let Some((raised, other)) = self.raised.as_mut().zip(other.raised.as_ref())
            && (other.is_far_fetched(), other.trail.rank())
                < (raised.is_far_fetched(), raised.trail.rank())
        {
            (*raised, has_changed) = (other.clone(), true);
        }
        has_changed | (other.handled.is_none() && self.handled.take().is_some())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Take(Mode),
    /// A call, with these arguments, of a subprogram that a caller or a client supplies.
    Callback(Vec<Term>),
    /// At the barrier of this entry.
    Wait(RoutineId),
    /// Of a component that a barrier reads.
    Change(VariableId),
    Rendezvous(RoutineId, Name),
}

#[derive(Clone, Debug)]
pub(super) struct Event {
    pub kind: Kind,
    pub target: Path,
    pub holds: Holds,
    pub facts: Facts,
    pub trail: Rc<Trail>,
}

/// What a caller needs to know.
#[derive(Default)]
pub(super) struct Summary {
    /// One for each effect on locks, and for each exception.
    pub exits: Vec<State>,
    pub events: Vec<Event>,
    /// It can raise exceptions that its exits do not list.
    pub may_fail: bool,
    /// The shortest way to a call that the world outside can make fail.
    pub external: Option<Rc<Trail>>,
}

impl Summary {
    pub fn returns(&self) -> impl Iterator<Item = &State> {
        self.exits.iter().filter(|state| state.raised.is_none())
    }

    pub fn changes_holds(&self) -> bool {
        self.returns().any(|state| !state.holds.0.is_empty())
    }
}

/// What the paths of a routine show about the routine itself.
#[derive(Default)]
pub(super) struct Record {
    pub exits: Vec<(Label, State)>,
    pub reentries: Vec<(Hold, Rc<Trail>)>,
    /// The locks that it takes and releases.
    pub brackets: Vec<Hold>,
    /// Those of them that it may release under another name.
    pub renamed: Vec<Path>,
    /// The locks that it releases without having taken them.
    pub unmatched: Vec<Hold>,
    /// The steps that take a lock, if it is a task.
    pub takes: Vec<(Label, Event)>,
}

pub(super) struct Summaries<'a> {
    pub locking: &'a Locking,
    pub roles: Roles,
    pub hooks: Hooks,
    /// The components that some barrier reads.
    pub in_barriers: FxHashSet<VariableId>,
    /// The local variables that nested routines assign.
    pub captured: FxHashSet<VariableId>,
    summaries: RefCell<Vec<Option<Rc<Summary>>>>,
    records: RefCell<FxHashMap<RoutineId, Rc<Record>>>,
    progress: Vec<Cell<Progress>>,
    /// The callees of each routine whose summary is tentative.
    tentative: RefCell<BTreeMap<RoutineId, Vec<RoutineId>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Due,
    Begun,
    /// It rests on a callee that was not done.
    Tentative,
    Done,
}

impl<'a> Summaries<'a> {
    pub fn of(locking: &'a Locking) -> Self {
        let barriers = locking.routines.iter().flat_map(barrier_components);
        let all = Self {
            locking,
            roles: Roles::learn(locking),
            hooks: Hooks::of(locking),
            in_barriers: barriers.collect(),
            captured: captured_variables(locking),
            summaries: RefCell::new(vec![None; locking.routines.len()]),
            records: RefCell::default(),
            tentative: RefCell::default(),
            progress: vec![Cell::new(Progress::Due); locking.routines.len()],
        };
        locking.routine_ids().for_each(|id| _ = all.get(id));
        let mut wrappers = Vec::new();
        for pass in 0..MAX_PASSES {
            let known = std::mem::replace(&mut wrappers, all.wrappers());
            if known == wrappers && pass > 0 {
                break;
            }
            all.revise(&wrappers);
        }
        all
    }

    /// The routines that return with other locks than they began with, in order.
    fn wrappers(&self) -> Vec<RoutineId> {
        let mut all = Vec::from_iter(self.records().into_iter().map(|record| record.0));
        all.retain(|id| self.get(*id).is_some_and(|summary| summary.changes_holds()));
        all
    }

    /// Summarizes again the users of locks and what they call, now that each routine on a cycle of
    /// calls has a summary.
    fn revise(&self, wrappers: &[RoutineId]) {
        let tentative = self.tentative.take();
        let is_user = |(id, callees): &(&RoutineId, &Vec<RoutineId>)| {
            self.records.borrow().contains_key(id)
                || callees
                    .iter()
                    .any(|routine| wrappers.binary_search(routine).is_ok())
        };
        let users = Vec::from_iter(tentative.iter().filter(is_user).map(|pair| *pair.0));
        let progress = |id: &RoutineId| &self.progress[id.0 as usize];
        tentative
            .keys()
            .for_each(|id| progress(id).set(Progress::Due));
        users.into_iter().for_each(|id| _ = self.get(id));
        for (id, callees) in tentative
            .into_iter()
            .filter(|pair| progress(&pair.0).get() == Progress::Due)
        {
            progress(&id).set(Progress::Tentative);
            self.tentative.borrow_mut().insert(id, callees);
        }
    }

    /// Inside its own computation, a routine has the summary of the last pass, or none.
    pub fn get(&self, id: RoutineId) -> Option<Rc<Summary>> {
        let progress = &self.progress[id.0 as usize];
        if progress.get() == Progress::Due {
            progress.set(Progress::Begun);
            let mut walk = Walk::new(self, id);
            let summary = stacker::maybe_grow(STACK_RESERVE, STACK_GROWTH, || walk.summarize());
            self.summaries.borrow_mut()[id.0 as usize] = Some(Rc::new(summary));
            progress.set(match walk.is_tentative {
                true => Progress::Tentative,
                false => Progress::Done,
            });
            if walk.is_tentative {
                self.tentative.borrow_mut().insert(id, walk.callees);
            }
            let (record, mut records) = (walk.record, self.records.borrow_mut());
            match walk.uses_locks {
                true => records.insert(id, Rc::new(record)),
                false => records.remove(&id),
            };
        }
        self.summaries.borrow()[id.0 as usize].clone()
    }

    pub fn is_done(&self, id: RoutineId) -> bool {
        self.progress[id.0 as usize].get() == Progress::Done
    }

    /// Of the routines that take or release a lock, in order.
    pub fn records(&self) -> Vec<(RoutineId, Rc<Record>)> {
        let mut all = Vec::from_iter(self.records.borrow().clone());
        all.sort_unstable_by_key(|pair| pair.0);
        all
    }

    pub fn reentries(&self, usage: &Usage) -> Vec<LockDefect> {
        let all = usage.records.iter().flat_map(|record| &record.1.reentries);
        let mut all = Vec::from_iter(all.filter(|pair| usage.is_lock(&pair.0)));
        all.sort_by_key(|pair| pair.1.rank());
        let defect = |(held, again): &(Hold, Rc<Trail>)| LockDefect::Reentry {
            held: held.acquisition(self.locking),
            again: again.chain(),
        };
        all.into_iter().map(defect).collect()
    }
}

fn captured_variables(locking: &Locking) -> FxHashSet<VariableId> {
    let mut captured = FxHashSet::default();
    for id in locking.routine_ids() {
        for step in &locking.routine(id).steps {
            if let Action::Assign(target, _) = &step.action
                && (locking.variable(target.root).owner).is_some_and(|owner| owner != id)
            {
                captured.insert(target.root);
            }
        }
    }
    captured
}

pub(super) fn barrier_components(routine: &Routine) -> Vec<VariableId> {
    let barriers = routine.steps.iter().filter_map(|step| match &step.action {
        Action::Await(barrier) => Some(barrier.paths()),
        _ => None,
    });
    barriers.flatten().map(|path| path.variable()).collect()
}

impl Record {
    /// The returns at which a path has taken the lock and released it.
    pub fn releasing_exits<'r>(
        &'r self,
        holds: &'r Holds,
        hold: &'r Hold,
    ) -> impl Iterator<Item = &'r (Label, State)> {
        self.exits.iter().filter(move |(_, state)| {
            state.raised.is_none()
                && state.released.contains(&hold.lock)
                && state.holds.count(&hold.lock) < holds.count(&hold.lock)
        })
    }
}
