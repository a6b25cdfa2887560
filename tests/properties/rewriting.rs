//! How a program is written does not change its verdict.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::random::{for_all, require};
use crate::support::systems::{self, Length, Rewriting, Systems, Tasking, verdict};

fn keeps_verdicts(systems: Systems) {
    for_all(
        50,
        &[("findings", 10), ("none", 10), ("changed", 70)],
        (systems, select(&Rewriting::ALL)),
        |(system, rewriting), kinds| {
            let other = system.rewritten(rewriting);
            kinds.note("changed", other.files != system.files);
            let [before, after] = [&system, &other].map(|system| system.check(&[]));
            let verdicts = verdict(&before).zip(verdict(&after));
            let [old, new] = [&system, &other].map(|system| system.scan(&[]).is_empty());
            kinds.note(if old { "none" } else { "findings" }, true);
            let is_same = verdicts.is_none_or(|(a, b)| a == b) && before["gaps"] == after["gaps"];
            require(is_same && old == new, || {
                format!(
                    "{rewriting:?} turns {before} (scan clean: {old}) into {after} ({new}){other:?}"
                )
            })
        },
    );
}

#[test]
fn in_servers() {
    // Of servers that keep each other busy, few have no finding.
    keeps_verdicts(prop_oneof![2 => systems::servers(), 1 => systems::calm_servers()].boxed());
}

#[test]
fn in_plain_erlang() {
    keeps_verdicts(systems::erlang(Length::Finite));
}

#[test]
fn in_ada() {
    keeps_verdicts(systems::ada(Tasking::All, Length::Finite));
}

#[test]
fn in_c() {
    keeps_verdicts(systems::c(Length::Finite));
}
