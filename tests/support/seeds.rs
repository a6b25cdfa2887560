//! Runs a property on each seed, and counts the kinds of case that it has met.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rayon::prelude::*;

pub struct Case {
    pub rng: Rng,
    kinds: BTreeSet<&'static str>,
}

impl Case {
    pub fn note(&mut self, kind: &'static str, applies: bool) {
        self.kinds.extend(applies.then_some(kind));
    }

    /// At most so many of the items, in a random order.
    pub fn sample<T>(&mut self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        self.rng.shuffle(&mut items);
        items.truncate(count);
        items
    }
}

/// Says what is wrong, and shows the program.
pub type Finding = Result<(), String>;

pub fn require(holds: bool, complaint: impl FnOnce() -> String) -> Finding {
    if holds { Ok(()) } else { Err(complaint()) }
}

fn number(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(text.parse().expect("the variable holds a number"))
}

pub fn seed() -> u64 {
    number("PROPERTY_SEED").unwrap_or(0)
}

/// `wanted` has kinds of case, each with the least percentage of the cases that must be of it.
pub fn for_all(usual: u64, wanted: &[(&str, u64)], property: impl Fn(&mut Case) -> Finding + Sync) {
    let count = number("PROPERTY_CASES").unwrap_or(usual);
    let first = seed();
    let run = |seed| {
        let mut case = Case {
            rng: Rng::with_seed(seed),
            kinds: BTreeSet::new(),
        };
        let finding = property(&mut case);
        (
            case.kinds,
            finding.map_err(|own| format!("seed {seed}: {own}")),
        )
    };
    // A worker that waits for the analyzer's own pool runs other cases on top of its stack meanwhile.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(256 << 20);
    let seeds = (first..first + count).into_par_iter();
    let results: Vec<_> = pool.build().unwrap().install(|| seeds.map(run).collect());
    let failures: Vec<_> = results
        .iter()
        .filter_map(|own| own.1.clone().err())
        .collect();
    if let Some(shortest) = failures.iter().min_by_key(|own| own.len()) {
        panic!(
            "{} of {count} cases fail, such as {shortest}",
            failures.len()
        );
    }
    let mut counts = BTreeMap::new();
    for kind in results.iter().flat_map(|own| &own.0) {
        *counts.entry(*kind).or_insert(0) += 1;
    }
    println!("{count} cases: {counts:?}");
    // A short run, such as that of one seed, cannot meet every kind.
    for (kind, percent) in wanted.iter().filter(|_| count >= usual) {
        let met = counts.get(kind).copied().unwrap_or(0);
        assert!(
            met * 100 >= percent * count,
            "too few of `{kind}`: {counts:?}"
        );
    }
}
