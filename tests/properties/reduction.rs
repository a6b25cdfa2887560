//! Reduction changes no verdict.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::random::{for_all, require};
use crate::support::systems::{self, Length, MAX_STATES, Systems, Tasking, verdict, with_formula};

/// The rule of each finding, with the earliest line at which it has a wait.
fn findings(report: &Value) -> BTreeSet<(Option<&str>, Option<u64>)> {
    let findings = report["findings"].as_array().unwrap().iter();
    let summaries = findings.map(|finding| {
        let waits = finding["waits"].as_array().unwrap().iter();
        let line = waits.filter_map(|wait| wait["line"].as_u64()).min();
        (finding["rule"].as_str(), line)
    });
    summaries.collect()
}

fn keeps_hangs(cases: u32, options: &[&str], systems: Systems) {
    let wanted = [("safe", 10), ("hang", 10), ("fewer states", 30)];
    for_all(cases, &wanted, systems, |system, kinds| {
        let full = system.check(&[options, &["--no-reduction"]].concat());
        let Some(truth) = verdict(&full).filter(|_| full["states"].as_u64() < Some(MAX_STATES))
        else {
            return Ok(());
        };
        let reduced = system.check(options);
        kinds.note("safe", truth == "safe");
        kinds.note("hang", truth == "hang");
        kinds.note(
            "fewer states",
            reduced["states"].as_u64() < full["states"].as_u64(),
        );
        // A failure ends its run wherever the others are, so it can hide hangs.
        let is_same = verdict(&reduced) == Some(truth)
            && (truth == "assertion"
                || (findings(&reduced), &reduced["results"])
                    == (findings(&full), &full["results"]));
        require(is_same, || format!("{reduced}\nis not\n{full}"))
    });
}

fn keeps_claims(cases: u32, options: &[&str], systems: Systems) {
    let wanted = [
        ("holds", 10),
        ("violated", 20),
        ("needs fairness", 2),
        ("fewer states", 10),
    ];
    for_all(
        cases,
        &wanted,
        with_formula(systems),
        |(system, formula), kinds| {
            let mut verdicts = Vec::new();
            for fairness in ["none", "justice", "full"] {
                let claim = [
                    "--ltl",
                    &formula,
                    "--fairness",
                    fairness,
                    "--queues",
                    "fifo",
                ];
                let full = system.check(&[options, &claim, &["--no-reduction"]].concat());
                let Some(truth) = verdict(&full) else {
                    break;
                };
                let reduced = system.check(&[options, &claim].concat());
                require(verdict(&reduced) == Some(truth), || {
                    format!("{claim:?}: {reduced}\nis not\n{full}")
                })?;
                let holds = truth == "safe";
                kinds.note("holds", holds);
                kinds.note("violated", !holds);
                kinds.note(
                    "fewer states",
                    holds && reduced["states"].as_u64() < full["states"].as_u64(),
                );
                verdicts.push(holds);
            }
            kinds.note("needs fairness", verdicts.first() != verdicts.last());
            require(verdicts.is_sorted(), || {
                format!("more fairness breaks {formula}: {verdicts:?}")
            })
        },
    );
}

#[test]
fn ada_keeps_its_hangs() {
    keeps_hangs(100, &[], systems::ada(Tasking::All, Length::Any));
}

#[test]
fn erlang_keeps_its_hangs() {
    keeps_hangs(100, &[], systems::erlang(Length::Any));
}

#[test]
fn servers_keep_their_hangs() {
    keeps_hangs(100, &[], systems::servers());
}

#[test]
fn supervision_trees_keep_their_hangs() {
    keeps_hangs(60, &[], systems::tree());
}

#[test]
fn c_keeps_its_hangs() {
    keeps_hangs(100, &["--memory-model", "sc"], systems::c(Length::Any));
}

#[test]
fn c_keeps_its_hangs_under_release_acquire() {
    keeps_hangs(60, &["--memory-model", "ra"], systems::c(Length::Any));
}

#[test]
fn ada_keeps_its_claims() {
    keeps_claims(60, &[], systems::ada(Tasking::All, Length::Any));
}

#[test]
fn erlang_keeps_its_claims() {
    keeps_claims(60, &[], systems::erlang(Length::Any));
}

#[test]
fn c_keeps_its_claims() {
    keeps_claims(60, &["--memory-model", "sc"], systems::c(Length::Any));
}

#[test]
fn c_keeps_its_claims_under_release_acquire() {
    keeps_claims(40, &["--memory-model", "ra"], systems::c(Length::Any));
}
