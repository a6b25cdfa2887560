//! How the whole program uses each lock, which tells a lock from a signal and a leak from a hand-over.

use std::rc::Rc;

use deadlock_model::locking::{Callee, Locking, RoutineId, RoutineKind, VariableId, VariableKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::holds::{Hold, Key};
use super::summaries::{Event, Kind, Record, Summaries, Summary};

/// Keys, with the routines that use them, by their last variable.
#[derive(Default)]
struct Index(FxHashMap<VariableId, Vec<(Key, RoutineId)>>);

impl Index {
    fn add(&mut self, key: Option<Key>, routine: RoutineId) {
        if let Some(key) = key {
            self.0
                .entry(key.variable())
                .or_default()
                .push((key, routine));
        }
    }

    fn users(&self, key: Option<Key>) -> impl Iterator<Item = RoutineId> {
        let own = key.as_ref().and_then(|key| self.0.get(&key.variable()));
        let overlaps =
            move |pair: &&(Key, _)| key.as_ref().is_some_and(|key| key.overlaps(&pair.0));
        own.into_iter()
            .flatten()
            .filter(overlaps)
            .map(|pair| pair.1)
    }
}

pub(super) struct Usage<'a> {
    pub locking: &'a Locking,
    pub summaries: &'a Summaries<'a>,
    pub records: Vec<(RoutineId, Rc<Record>)>,
    /// The routines with events in which a task can begin, as far as the scan sees.
    pub roots: Vec<(RoutineId, Rc<Summary>)>,
    called: FxHashSet<RoutineId>,
    /// For each lock, the roots and the positions of their events that take it.
    takes: FxHashMap<Key, Vec<(usize, usize)>>,
    brackets: Index,
    /// Of the routines that release a lock without having taken it, and of those that return so.
    unmatched: Index,
    releasers: Index,
    /// Of those that close a barrier and wait at it, for a device or a task to open it.
    armers: Index,
}

impl<'a> Usage<'a> {
    pub fn new(summaries: &'a Summaries<'a>) -> Self {
        let locking = summaries.locking;
        let mut usage = Self {
            locking,
            summaries,
            records: summaries.records(),
            roots: Vec::new(),
            called: FxHashSet::default(),
            takes: FxHashMap::default(),
            brackets: Index::default(),
            unmatched: Index::default(),
            releasers: Index::default(),
            armers: Index::default(),
        };
        for call in locking.routines.iter().flat_map(|routine| routine.calls()) {
            if let Callee::Direct(id) | Callee::Protected(_, id) = call.callee {
                usage.called.insert(id);
            }
        }
        let key = |hold: &Hold| Key::of(locking, &hold.lock);
        for (id, record) in &usage.records {
            (record.brackets.iter()).for_each(|hold| usage.brackets.add(key(hold), *id));
            (record.unmatched.iter()).for_each(|hold| usage.unmatched.add(key(hold), *id));
            let armed = record
                .reentries
                .iter()
                .filter(|reentry| !reentry.0.mode.waits && reentry.1.depth == 1);
            armed.for_each(|pair| usage.armers.add(key(&pair.0), *id));
            let summary = summaries.get(*id);
            let holds = summary
                .iter()
                .flat_map(|summary| summary.returns())
                .flat_map(|state| &state.holds.0);
            (holds.filter(|hold| hold.count < 0))
                .for_each(|hold| usage.releasers.add(key(hold), *id));
        }
        let roots = locking.routine_ids().filter(|id| usage.is_root(*id));
        let roots = roots.filter_map(|id| Some((id, summaries.get(id)?)));
        usage.roots = roots.filter(|root| !root.1.events.is_empty()).collect();
        for (root, (_, summary)) in usage.roots.iter().enumerate() {
            for (index, event) in summary.events.iter().enumerate() {
                if let Kind::Take(_) = event.kind
                    && let Some(key) = Key::of(locking, &event.target)
                {
                    usage.takes.entry(key).or_default().push((root, index));
                }
            }
        }
        usage
    }

    pub fn is_root(&self, id: RoutineId) -> bool {
        let routine = self.locking.routine(id);
        routine.is_visible || (!self.called.contains(&id) && routine.kind != RoutineKind::Entry)
    }

    pub fn takes(&self, hold: &Hold) -> impl Iterator<Item = &Event> {
        let own = self.key(hold).and_then(|key| self.takes.get(&key));
        own.into_iter()
            .flatten()
            .map(|(root, index)| &self.roots[*root].1.events[*index])
    }

    pub fn is_task(&self, id: RoutineId) -> bool {
        matches!(self.locking.routine(id).kind, RoutineKind::Task { .. })
    }

    pub fn key(&self, hold: &Hold) -> Option<Key> {
        Key::of(self.locking, &hold.lock)
    }

    /// Whether its taker is the one to release it. A semaphore that one task takes and another
    /// gives is a signal.
    pub fn is_lock(&self, hold: &Hold) -> bool {
        let is_bracketed = || self.brackets.users(self.key(hold)).next().is_some();
        let is_signal = || {
            self.armers.users(self.key(hold)).next().is_some()
                || self
                    .releasers
                    .users(self.key(hold))
                    .any(|id| self.is_task(id))
                || (self.unmatched.users(self.key(hold))).any(|id| {
                    self.is_task(id)
                        && self
                            .brackets
                            .users(self.key(hold))
                            .all(|routine| routine != id)
                })
        };
        hold.mode.is_action
            || ((self.key(hold).is_none() || is_bracketed() || self.is_never_released(hold))
                && !is_signal())
    }

    /// Whether it is a mutex that no client can name, and that no code releases.
    fn is_never_released(&self, hold: &Hold) -> bool {
        let root = self.locking.variable(hold.lock.root);
        root.owner.is_none()
            && root.kind == VariableKind::Object
            && !root.is_visible
            && hold.mode.waits_for(hold.mode)
            && self.unmatched.users(self.key(hold)).next().is_none()
            && self.brackets.users(self.key(hold)).next().is_none()
    }

    /// Whether the file of a routine offers another that only releases the lock.
    pub fn has_counterpart(&self, id: RoutineId, hold: &Hold) -> bool {
        let file = self.locking.routine(id).span.file;
        (self.releasers.users(self.key(hold))).any(|routine| {
            routine != id
                && self.is_root(routine)
                && self.locking.routine(routine).span.file == file
        })
    }

    /// Whether some caller of a routine releases what that may leave held.
    pub fn is_released_by_caller(&self, id: RoutineId, hold: &Hold) -> bool {
        let calls = |caller: &RoutineId| {
            (self.locking.routine(*caller).calls())
                .any(|call| matches!(call.callee, Callee::Direct(own) if own == id))
        };
        let is_inherited = |hold: &Hold| {
            hold.trail
                .chain()
                .iter()
                .skip(1)
                .any(|frame| frame.routine == id)
        };
        let releases = |(caller, record): &(RoutineId, Rc<Record>)| {
            let is_same = |own: &&Hold| {
                let keys = self.key(own).zip(self.key(hold));
                keys.is_none_or(|(a, b)| a.overlaps(&b))
            };
            (record.unmatched.iter().any(|hold| is_same(&hold)) && calls(caller))
                || record.brackets.iter().filter(is_same).any(is_inherited)
        };
        (self.records.iter()).any(releases)
    }
}
