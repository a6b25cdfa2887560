//! Each timed run is also an untimed one.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use crate::support::seeds::{for_all, require};
use crate::support::systems::{self, Length, System, Tasking, verdict};

/// Puts a sleep before some of the places that start so.
fn with_sleeps(mut system: System, rng: &mut Rng, start: &str, sleep: fn(u8) -> String) -> System {
    for (_, text) in &mut system.files {
        let mut pieces = text.split(start);
        let mut changed = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            changed.extend(rng.bool().then(|| sleep(rng.u8(1..4))));
            changed += &format!("{start}{piece}");
        }
        *text = changed;
    }
    system
}

fn results(report: &Value) -> BTreeSet<String> {
    let all = report["results"].as_array().into_iter().flatten();
    all.map(Value::to_string).collect()
}

#[test]
fn what_holds_on_all_untimed_runs_of_tasks_holds_on_the_timed_ones() {
    for_all(100, &[("fewer runs", 3), ("violated", 15)], |case| {
        let system = systems::ada(&mut case.rng, Tasking::All, Length::Any);
        let system = with_sleeps(system, &mut case.rng, "\n   end C", |own| {
            format!("\ndelay 0.{own};")
        });
        let system = with_sleeps(system, &mut case.rng, "\nloop\n", |own| {
            format!("\ndelay 0.{own};")
        });
        let formula = system.formula(&mut case.rng);
        let options = ["--timed", "--ltl", &formula, "--fairness", "none"];
        let (timed, untimed) = (system.check(&options), system.check(&options[1..]));
        let verdicts = (verdict(&timed), verdict(&untimed));
        case.note("violated", verdicts.0 == Some("violated"));
        case.note("fewer runs", verdicts == (Some("safe"), Some("violated")));
        let hangs = [&options[..1], &[]].map(|own| system.check(own)["verdict"].clone());
        require(
            verdicts != (Some("violated"), Some("safe")) && hangs != ["hang", "safe"],
            || format!("{formula} is {verdicts:?}, and hangs are {hangs:?}\n{system}"),
        )
    });
}

#[test]
fn every_timed_result_of_processes_is_an_untimed_one() {
    for_all(150, &[("fewer results", 3), ("the same", 20)], |case| {
        let system = systems::erlang(&mut case.rng, Length::Any);
        let system = with_sleeps(system, &mut case.rng, "Main ! {result", |own| {
            format!("timer:sleep({own}0), ")
        });
        let (timed, untimed) = (system.check(&["--timed"]), system.check(&[]));
        let Some(whole) = verdict(&untimed) else {
            return Ok(());
        };
        let (few, all) = (results(&timed), results(&untimed));
        case.note("fewer results", few.len() < all.len());
        case.note("the same", few == all);
        require(
            few.is_subset(&all) && (whole, verdict(&timed)) != ("safe", Some("hang")),
            || format!("{timed}\nis not within\n{untimed}\n{system}"),
        )
    });
}
