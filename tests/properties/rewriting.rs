//! How a program is written does not change its verdict.

use fastrand::Rng;

use crate::support::seeds::{for_all, require};
use crate::support::systems::{self, Length, Rewriting, System, Tasking, pick, verdict};

fn keeps_verdicts(generate: impl Fn(&mut Rng) -> System + Sync) {
    for_all(
        50,
        &[("findings", 10), ("none", 10), ("changed", 70)],
        |case| {
            let system = generate(&mut case.rng);
            let rewriting = pick(&mut case.rng, &Rewriting::ALL);
            let other = system.rewritten(rewriting);
            case.note("changed", other.files != system.files);
            let [before, after] = [&system, &other].map(|own| own.check(&[]));
            let verdicts = verdict(&before).zip(verdict(&after));
            let [old, new] = [&system, &other].map(|own| own.scan(&[]).is_empty());
            case.note(if old { "none" } else { "findings" }, true);
            let is_same = verdicts.is_none_or(|(a, b)| a == b) && before["gaps"] == after["gaps"];
            require(is_same && old == new, || {
                format!(
                    "{rewriting:?} turns {before} (scan clean: {old}) into {after} ({new})\n{other}"
                )
            })
        },
    );
}

#[test]
fn in_servers() {
    keeps_verdicts(systems::servers);
}

#[test]
fn in_plain_erlang() {
    keeps_verdicts(|rng| systems::erlang(rng, Length::Finite));
}

#[test]
fn in_ada() {
    keeps_verdicts(|rng| systems::ada(rng, Tasking::All, Length::Finite));
}

#[test]
fn in_c() {
    keeps_verdicts(|rng| systems::c(rng, Length::Finite));
}
