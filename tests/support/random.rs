//! Runs a property under proptest, and counts the kinds of case that it has met.
//!
//! The seed is 0, or else `PROPERTY_SEED`. A run is short unless `PROPERTY_CASES` is `full`, as in
//! `.ci/run`, or the number of cases for each property.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use proptest::bool::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use proptest::test_runner::{RngSeed, TestError, TestRunner, basic_result_cache};

/// A short run has one in so many of the cases of a full one.
const SHORT_RUN: u32 = 15;

/// The kinds that one case is of.
#[derive(Default)]
pub struct Kinds(BTreeSet<&'static str>);

impl Kinds {
    pub fn note(&mut self, kind: &'static str, applies: bool) {
        self.0.extend(applies.then_some(kind));
    }
}

/// Says what is wrong.
pub type Finding = Result<(), String>;

pub fn require(holds: bool, complaint: impl FnOnce() -> String) -> Finding {
    if holds { Ok(()) } else { Err(complaint()) }
}

pub fn seed() -> u64 {
    let text = std::env::var("PROPERTY_SEED");
    text.map_or(0, |own| own.parse().expect("PROPERTY_SEED is a number"))
}

/// How many cases to run of a property whose full run has `full`.
fn case_count(full: u32) -> u32 {
    match std::env::var("PROPERTY_CASES").as_deref() {
        Ok("full") => full,
        Ok(text) => (text.parse().ok().filter(|own| *own > 0))
            .expect("PROPERTY_CASES is `full` or a positive number"),
        Err(_) => full.div_ceil(SHORT_RUN),
    }
}

/// All the items in a full run, and otherwise evenly spaced ones from a place that the seed chooses.
pub fn share_of<T>(items: Vec<T>) -> Vec<T> {
    let all = items.len() as u64;
    let count = u64::from(case_count(all as u32)).min(all);
    println!("{count} cases, of {all} in a full run");
    let is_taken = |index: u64| (index + seed() % all) * count % all < count;
    let taken = (0..).zip(items).filter(|own| is_taken(own.0));
    taken.map(|own| own.1).collect()
}

/// `wanted` has kinds of case, each with the least percentage of a full run that must be of it.
#[track_caller]
pub fn for_all<S: Strategy>(
    full: u32,
    wanted: &[(&str, u32)],
    inputs: S,
    property: impl Fn(S::Value, &mut Kinds) -> Finding,
) {
    let cases = case_count(full);
    let mut runner = TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        max_shrink_iters: 10_000,
        // Most steps of shrinking change a part that has been left out already.
        result_cache: basic_result_cache,
        ..ProptestConfig::default()
    });
    let met = RefCell::new(Vec::new());
    let result = runner.run(&inputs, |input| {
        let mut kinds = Kinds::default();
        property(input, &mut kinds).map_err(TestCaseError::fail)?;
        met.borrow_mut().extend(kinds.0);
        Ok(())
    });
    match result {
        Ok(()) => {}
        Err(TestError::Fail(reason, input)) => {
            panic!("{reason}\nSeed {}, shrunk to: {input:?}", seed())
        }
        Err(TestError::Abort(reason)) => panic!("{reason}"),
    }
    let mut counts = BTreeMap::new();
    for kind in met.into_inner() {
        *counts.entry(kind).or_insert(0) += 1;
    }
    println!("{cases} cases, of {full} in a full run: {counts:?}");
    // A short run cannot meet the rare kinds.
    for (kind, percent) in wanted.iter().filter(|_| cases >= full) {
        let count = counts.get(kind).copied().unwrap_or(0);
        assert!(
            count * 100 >= percent * cases,
            "too few of `{kind}`: {counts:?}"
        );
    }
}

/// Shrinks to `false`.
pub fn chance(percent: u8) -> impl Strategy<Value = bool> + Clone {
    weighted(f64::from(percent) / 100.0)
}

/// Shrinking tries `None` before it tries a simpler value.
pub fn sometimes<S: Strategy>(percent: u8, values: S) -> impl Strategy<Value = Option<S::Value>> {
    (chance(percent), values).prop_map(|(is_there, value)| is_there.then_some(value))
}

/// Each option has so many chances in `total`, and `usual` has the rest.
pub fn mix<T: Debug + 'static>(
    total: u32,
    usual: BoxedStrategy<T>,
    options: impl IntoIterator<Item = (u32, BoxedStrategy<T>)>,
) -> BoxedStrategy<T> {
    let mut all = Vec::from_iter(options);
    let rest = total - all.iter().map(|own| own.0).sum::<u32>();
    all.insert(0, (rest, usual));
    all.retain(|own| own.0 > 0);
    Union::new_weighted(all).boxed()
}

/// Chooses among items that are not known until the property runs.
#[derive(Clone, Copy, Debug)]
pub struct Sampler([u16; 4]);

impl Sampler {
    pub fn any() -> impl Strategy<Value = Self> {
        any::<[u16; 4]>().prop_map(Self).no_shrink()
    }

    /// At most so many of the items, and none twice.
    pub fn sample<T>(self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        let take = |draw: &u16| {
            let index = usize::from(*draw).checked_rem(items.len())?;
            Some(items.swap_remove(index))
        };
        self.0[..count].iter().map_while(take).collect()
    }
}

/// A piece of source code.
pub type Text = BoxedStrategy<String>;

pub fn one_of(texts: &[&str]) -> Text {
    select(Vec::from_iter(texts.iter().map(|own| own.to_string()))).boxed()
}

/// The prefix and a number below `count`.
pub fn numbered(prefix: &'static str, count: usize) -> Text {
    let name = move |number| format!("{prefix}{number}");
    (0..count).prop_map(name).boxed()
}

/// The template, with a value of the first part for each `$0`, and so on.
pub fn text(template: &str, parts: &[&Text]) -> Text {
    let template = template.to_owned();
    let fill = move |parts: Vec<String>| {
        let parts = parts.iter().enumerate();
        parts.fold(template.clone(), |all, (number, part)| {
            all.replace(&format!("${number}"), part)
        })
    };
    let parts = Vec::from_iter(parts.iter().map(|own| (*own).clone()));
    parts.prop_map(fill).boxed()
}

/// The code in so many percent of the cases. `empty` stands for it in the others, and in a shrunk case.
pub fn optional(percent: u8, code: &Text, empty: &'static str) -> Text {
    let or_empty = move |own: Option<String>| own.unwrap_or_else(|| empty.into());
    sometimes(percent, code.clone()).prop_map(or_empty).boxed()
}

/// Code that is always generated, and that shrinking may replace by `empty`.
pub fn removable(code: &Text, empty: &'static str) -> Text {
    optional(100, code, empty)
}

/// From one to `most` of the statements.
pub fn sequence(statement: &Text, most: usize, separator: &'static str) -> Text {
    let all = prop::collection::vec(statement.clone(), 1..=most);
    all.prop_map(move |own| own.join(separator)).boxed()
}

/// The code, in so many percent of the cases at the `$code` of a frame. Shrinking takes the frame off.
pub fn framed(percent: u8, frame: &Text, code: &Text) -> Text {
    let wrap = |(frame, code): (Option<String>, String)| match frame {
        Some(frame) => frame.replace("$code", &code),
        None => code,
    };
    let parts = (sometimes(percent, frame.clone()), code.clone());
    parts.prop_map(wrap).boxed()
}
