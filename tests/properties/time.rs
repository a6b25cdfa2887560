//! Each timed run is also an untimed one.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::Value;

use crate::support::random::{for_all, require, sometimes};
use crate::support::systems::{self, Length, System, Systems, Tasking, verdict, with_formula};

/// Puts a sleep before some of the places that start so.
fn with_sleeps(systems: Systems, start: &'static str, sleep: fn(u8) -> String) -> Systems {
    let lengths = prop::collection::vec(sometimes(50, 1..4u8), 8);
    let insert = move |(mut system, lengths): (System, Vec<Option<u8>>)| {
        for (_, text) in &mut system.files {
            let mut pieces = text.split(start);
            let mut changed = pieces.next().unwrap_or_default().to_owned();
            for (piece, length) in pieces.zip(lengths.iter().cycle()) {
                changed.extend(length.map(sleep));
                changed += &format!("{start}{piece}");
            }
            *text = changed;
        }
        system
    };
    (systems, lengths).prop_map(insert).boxed()
}

fn results(report: &Value) -> BTreeSet<String> {
    let all = report["results"].as_array().into_iter().flatten();
    all.map(Value::to_string).collect()
}

#[test]
fn what_holds_on_all_untimed_runs_of_tasks_holds_on_the_timed_ones() {
    let delay = |byte| format!("\ndelay 0.{byte};");
    let systems = systems::ada(Tasking::All, Length::Any);
    let systems = with_sleeps(with_sleeps(systems, "\n   end C", delay), "\nloop\n", delay);
    let (wanted, inputs) = ([("fewer runs", 3), ("violated", 15)], with_formula(systems));
    for_all(100, &wanted, inputs, |(system, formula), kinds| {
        let options = ["--timed", "--ltl", &formula, "--fairness", "none"];
        let (timed, untimed) = (system.check(&options), system.check(&options[1..]));
        let verdicts = (verdict(&timed), verdict(&untimed));
        kinds.note("violated", verdicts.0 == Some("violated"));
        kinds.note("fewer runs", verdicts == (Some("safe"), Some("violated")));
        let hangs = [&options[..1], &[]].map(|items| system.check(items)["verdict"].clone());
        require(
            verdicts != (Some("violated"), Some("safe")) && hangs != ["hang", "safe"],
            || format!("{formula} is {verdicts:?}, and hangs are {hangs:?}"),
        )
    });
}

#[test]
fn every_timed_result_of_processes_is_an_untimed_one() {
    let sleep = |byte| format!("timer:sleep({byte}0), ");
    let systems = with_sleeps(systems::erlang(Length::Any), "Main ! {result", sleep);
    let wanted = [("fewer results", 3), ("the same", 20)];
    for_all(150, &wanted, systems, |system, kinds| {
        let (timed, untimed) = (system.check(&["--timed"]), system.check(&[]));
        let Some(whole) = verdict(&untimed) else {
            return Ok(());
        };
        let (few, all) = (results(&timed), results(&untimed));
        kinds.note("fewer results", few.len() < all.len());
        kinds.note("the same", few == all);
        require(
            few.is_subset(&all) && (whole, verdict(&timed)) != ("safe", Some("hang")),
            || format!("{timed}\nis not within\n{untimed}"),
        )
    });
}
