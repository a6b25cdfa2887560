//! The latest look-ups of direct names. Resolving one expression asks for each several times.

use std::hash::BuildHasher;

use deadlock_model::Name;
use rustc_hash::FxBuildHasher;

use super::scopes::Entities;
use super::{Env, ScopeId};

const SLOTS: usize = 256;

/// A name, its place, and how many changes the scopes had seen.
pub(super) type Key = (Name, ScopeId, u32, u64);

pub(super) struct Recent<'a> {
    slots: Vec<Option<(Key, Entities<'a>)>>,
    changes: u64,
}

impl Default for Recent<'_> {
    fn default() -> Self {
        Self {
            slots: vec![None; SLOTS],
            changes: 0,
        }
    }
}

fn slot(key: &Key) -> usize {
    FxBuildHasher.hash_one((key.0, key.1)) as usize % SLOTS
}

impl<'a> Recent<'a> {
    /// Whatever makes another name visible calls this.
    pub fn forget(&mut self) {
        self.changes += 1;
    }

    pub fn key(&self, name: Name, env: Env) -> Key {
        (name, env.scope, env.visible, self.changes)
    }

    pub fn get(&self, key: &Key) -> Option<Entities<'a>> {
        let (own, entities) = self.slots[slot(key)].as_ref()?;
        (own == key).then(|| entities.clone())
    }

    pub fn put(&mut self, key: Key, entities: &Entities<'a>) {
        self.slots[slot(&key)] = Some((key, entities.clone()));
    }
}
