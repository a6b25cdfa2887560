//! Cuts a large project into scopes. Each is an application with the modules of others that it has
//! to do with, and is examined as a program of its own. So an edit costs only the scopes that have it.

use std::collections::BTreeMap;
use std::sync::Arc;

use deadlock_erlang::{Call, Profile};
use deadlock_model::{Interner, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Description, File};
use crate::confirm::Budget;

/// All sizes are in instructions, of which a line of Erlang has about one.
const WHOLE_PROJECT: usize = 250_000;
/// An application borrows as much as it has code that matters, within these limits.
const LEAST_LOAN: usize = 5_000;
const MOST_LOAN: usize = 12_000;
const GLANCE_LOAN: usize = 4_000;
/// Such a module is borrowed by its users whatever it does, since it may build a name or a message.
const SMALL: usize = 400;
/// A behaviour with more implementers is resolved by none.
const MAX_IMPLEMENTERS: usize = 12;

pub(crate) struct Scope {
    /// The position of each file and whether it is borrowed, in ascending order.
    pub members: Vec<(usize, bool)>,
    pub budget: Budget,
}

/// How the files of a project refer to each other.
pub(crate) struct Atlas {
    pub files: Vec<Arc<Description>>,
    /// For each file, its application, counted from 1.
    pub packages: Vec<u32>,
    /// For each file, its functions that others call.
    pub called: Vec<Vec<Call>>,
    by_name: FxHashMap<Name, Vec<usize>>,
    /// For each file, those that it names, and those that implement its behaviour.
    references: Vec<Vec<usize>>,
    /// For each file, whether it is concurrent or calls one that is.
    matters: Vec<bool>,
}

impl Atlas {
    pub fn new(files: &[File]) -> Self {
        let files: Vec<_> = files.iter().map(|own| own.description.clone()).collect();
        let mut roots = Interner::default();
        let packages = files
            .iter()
            .map(|own| roots.insert_full(&own.root).0 as u32 + 1);
        let mut atlas = Self {
            packages: packages.collect(),
            called: vec![Vec::new(); files.len()],
            by_name: FxHashMap::default(),
            references: Vec::new(),
            matters: Vec::new(),
            files: files.clone(),
        };
        let mut by_mention = FxHashMap::default();
        let mut implementers: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
        for (index, file) in files.iter().enumerate() {
            if let Some(name) = file.profile.name {
                atlas.by_name.entry(name).or_default().push(index);
                by_mention.insert(Profile::mention(name), name);
            }
            for behaviour in &file.profile.behaviours {
                implementers.entry(*behaviour).or_default().push(index);
            }
        }
        let mut seen = FxHashSet::default();
        for (index, file) in files.iter().enumerate() {
            let (profile, mut references) = (&file.profile, Vec::new());
            for calls in profile.calls.chunk_by(|a, b| a.0 == b.0) {
                if let Some(target) = atlas.resolve(index, calls[0].0) {
                    let new = calls.iter().filter(|call| seen.insert((target, **call)));
                    atlas.called[target].extend(new);
                    references.push(target);
                }
            }
            let is_concurrent = |own: &usize| files[*own].profile.is_concurrent;
            (atlas.matters).push(profile.is_concurrent || references.iter().any(is_concurrent));
            let mentioned = profile
                .mentions
                .iter()
                .filter_map(|own| by_mention.get(own));
            let named = mentioned.chain(&profile.behaviours);
            references.extend(named.flat_map(|name| atlas.resolve(index, *name)));
            let callbacks = profile.name.and_then(|name| implementers.get(&name));
            references.extend(
                callbacks
                    .filter(|all| all.len() <= MAX_IMPLEMENTERS)
                    .into_iter()
                    .flatten(),
            );
            atlas.references.push(references);
        }
        (atlas.called.iter_mut()).for_each(|calls| calls.sort_unstable());
        atlas
    }

    pub fn has_module(&self, name: Name) -> bool {
        self.by_name.contains_key(&name)
    }

    /// As a call does, it prefers the caller's application.
    fn resolve(&self, from: usize, name: Name) -> Option<usize> {
        let all = self.by_name.get(&name).map_or(&[][..], Vec::as_slice);
        let own = all
            .iter()
            .find(|own| self.packages[**own] == self.packages[from]);
        own.or(all.first()).copied()
    }

    fn size(&self, index: usize) -> usize {
        self.files[index].profile.size
    }

    fn busy_size(&self, files: impl Iterator<Item = usize>) -> usize {
        let busy = files.filter(|own| self.matters[*own]);
        busy.map(|own| self.size(own)).sum()
    }

    /// Roughly, how long it takes.
    pub fn weight(&self, scope: &Scope) -> usize {
        self.busy_size(scope.members.iter().map(|own| own.0))
    }

    pub fn scopes(&self) -> Vec<Scope> {
        let all = 0..self.files.len();
        let mut applications: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for index in all.clone() {
            applications
                .entry(self.packages[index])
                .or_default()
                .push(index);
        }
        let size: usize = all.clone().map(|own| self.size(own)).sum();
        if size <= WHOLE_PROJECT || applications.len() == 1 {
            let whole = Scope {
                members: all.map(|own| (own, false)).collect(),
                budget: Budget::Whole,
            };
            return Vec::from_iter((!self.files.is_empty()).then_some(whole));
        }
        // It is rounded, so that an edit in one application does not change the share of the others.
        let whole = self.busy_size(all).next_power_of_two() as u64;
        let scope = |own: Vec<usize>| {
            let busy = self.busy_size(own.iter().copied());
            // Rounded, so that a small edit seldom changes the members.
            let loan = (busy / 1000 * 1000).clamp(LEAST_LOAN, MOST_LOAN);
            Scope {
                budget: Budget::Share(busy as u64, whole),
                members: self.with_loan(own, loan, |index| self.references[index].clone()),
            }
        };
        applications.into_values().map(scope).collect()
    }

    /// One file, with those that it uses and those that use it.
    pub fn around(&self, file: usize) -> Scope {
        let all = 0..self.files.len();
        let mut users = vec![Vec::new(); all.len()];
        for index in all.clone() {
            (self.references[index].iter()).for_each(|used| users[*used].push(index));
        }
        let members = match all.clone().map(|own| self.size(own)).sum() {
            ..GLANCE_LOAN => all.map(|own| (own, own != file)).collect(),
            _ => self.with_loan(vec![file], GLANCE_LOAN, |index| {
                [&self.references[index][..], &users[index]].concat()
            }),
        };
        let budget = Budget::Glance;
        Scope { members, budget }
    }

    /// Adds the nearest files that matter. Of those that are equally near, servers and small ones come first.
    fn with_loan(
        &self,
        own: Vec<usize>,
        mut loan: usize,
        neighbours: impl Fn(usize) -> Vec<usize>,
    ) -> Vec<(usize, bool)> {
        let mut members: BTreeMap<usize, bool> = own.iter().map(|own| (*own, false)).collect();
        let (mut layer, mut is_first) = (own, true);
        while !layer.is_empty() {
            layer = layer.into_iter().flat_map(&neighbours).collect();
            layer.sort_unstable_by_key(|own| {
                let size = self.size(*own);
                (
                    size > SMALL && !self.files[*own].profile.is_concurrent,
                    size,
                    *own,
                )
            });
            layer.retain(|&index| {
                let size = self.size(index);
                let is_taken = (self.matters[index] || (is_first && size <= SMALL))
                    && size <= loan
                    && !members.contains_key(&index);
                if is_taken {
                    loan -= size;
                    members.insert(index, true);
                }
                is_taken
            });
            is_first = false;
        }
        members.into_iter().collect()
    }
}
