//! Keeps the outcome of each search that found no defect, for as long as the search is asked the same
//! and the code that it ran is the same. After an edit most searches are of that kind.

mod code;
mod inputs;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

use deadlock_checker::{Checker, Explorer, Goal, Outcome, Scenario};
use deadlock_model::{FunctionId, Interner, Name, Program, Skeleton};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::stored::cache::{Cache, Key};
use code::{Code, Identity};

type Entries = FxHashMap<Key, Entry>;

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    /// The functions that the search called, and those that its outcome names.
    functions: Vec<Identity>,
    /// The modules whose exports it may have looked up.
    modules: Vec<Name>,
    /// Of both, as they were.
    fingerprint: Key,
    /// Serialized, with each function as its position in `functions`.
    outcome: Vec<u8>,
}

pub(super) struct SearchCache<'a> {
    cache: &'a Cache,
    code: Code<'a>,
    earlier: Entries,
    /// What this scan has used or found. Only that is kept.
    current: Mutex<Entries>,
}

/// The searches of a scan, through the cache if there is one.
#[derive(Clone, Copy)]
pub(super) struct Searcher<'a> {
    pub checker: &'a Checker<'a>,
    pub cache: Option<&'a SearchCache<'a>>,
}

/// The searches of one scenario.
pub(super) struct Searches<'a> {
    explorer: Explorer<'a>,
    /// With the key of the scenario and of the goals so far, since each search builds on the steps
    /// that the earlier ones have taken.
    cache: Option<(&'a SearchCache<'a>, Key)>,
    /// The goals that the cache has answered, and that the explorer has not seen.
    skipped: Vec<Goal>,
}

impl<'a> Searcher<'a> {
    pub fn searches(self, scenario: &'a Scenario) -> Searches<'a> {
        let keyed =
            |cache: &'a SearchCache| Some((cache, inputs::scenario(&cache.code, scenario)?));
        Searches {
            explorer: self.checker.explorer(scenario),
            cache: self.cache.and_then(keyed),
            skipped: Vec::new(),
        }
    }
}

impl Searches<'_> {
    pub fn seek(&mut self, goal: &Goal) -> Outcome {
        let Some((cache, key)) = &mut self.cache else {
            return self.explorer.seek(goal);
        };
        *key = Key::of((*key, inputs::goal(&cache.code, goal)));
        if let Some(outcome) = cache.recall(*key) {
            self.skipped.push(goal.clone());
            return outcome;
        }
        for skipped in self.skipped.drain(..) {
            self.explorer.seek(&skipped);
        }
        let mut outcome = self.explorer.seek(goal);
        // Only a search can tell the schedule of a defect.
        if outcome.defects.is_empty() {
            cache.keep(*key, &self.explorer, &mut outcome);
        }
        outcome
    }
}

impl<'a> SearchCache<'a> {
    pub fn open(cache: &'a Cache, program: &'a Program, skeleton: &'a Skeleton) -> Self {
        let code = Code::new(program, skeleton);
        Self {
            earlier: cache.get(code.outline()).unwrap_or_default(),
            cache,
            code,
            current: Mutex::default(),
        }
    }

    pub fn save(self) {
        let entries = self.current.into_inner().expect("no holder panics");
        if !entries.is_empty() {
            self.cache.put(self.code.outline(), &entries);
        }
    }

    fn recall(&self, key: Key) -> Option<Outcome> {
        let current = || self.current.lock().expect("no holder panics");
        let known = current().get(&key).cloned();
        let entry = known.or_else(|| self.earlier.get(&key).cloned())?;
        let functions = entry.functions.iter().map(|it| self.code.function(*it));
        let functions: Vec<FunctionId> = functions.collect::<Option<_>>()?;
        (self.code.fingerprint(&functions, &entry.modules) == entry.fingerprint).then_some(())?;
        let mut outcome: Outcome = postcard::from_bytes(&entry.outcome).ok()?;
        outcome.renumber(|position| functions[position.0 as usize]);
        current().insert(key, entry);
        Some(outcome)
    }

    fn keep(&self, key: Key, explorer: &Explorer, outcome: &mut Outcome) {
        let mut functions: Interner<FunctionId> = explorer.called().collect();
        outcome.renumber(|id| FunctionId(functions.insert_full(id).0 as u32));
        let bytes = postcard::to_stdvec(outcome).expect("an outcome is plain data");
        let functions = Vec::from_iter(functions);
        outcome.renumber(|position| functions[position.0 as usize]);
        let modules = Vec::from_iter(explorer.atoms().filter(|it| self.code.has_module(*it)));
        let entry = Entry {
            fingerprint: self.code.fingerprint(&functions, &modules),
            functions: Vec::from_iter(functions.iter().map(|id| self.code.identity(*id))),
            modules,
            outcome: bytes,
        };
        let mut current = self.current.lock().expect("no holder panics");
        current.insert(key, entry);
    }
}
