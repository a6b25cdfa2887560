//! A counterexample in each format.

use serde_json::json;

use super::check;
use crate::support::project::{Run, assert_contains};

fn passed_over(format: &str) -> Run {
    let claim = ["--ltl", "<> done(Clerk)", "--fairness", "justice"];
    let run = check(
        "ticket_office.adb",
        &[&claim[..], &["--format", format]].concat(),
    );
    assert_eq!(run.status, 1, "{run:#?}");
    run
}

#[test]
fn the_text_shows_the_prefix_and_the_loop_on_the_source() {
    let text = passed_over("text").stdout;
    let (before, after) = text.split_once("Then this repeats for ever:").unwrap();
    assert_contains(
        before,
        "error[violated]: <> done(Clerk) is false on some just run",
    );
    assert_contains(before, "<<Closing>> Clerk.Ask (True, Again);");
    assert_contains(before, "Manager waits for ever");
    assert_contains(before, "From the start:");
    assert_contains(after, "Regular calls Clerk.Ask  ticket_office.adb:50");
    assert_contains(after, "done(Clerk) is false");
    assert_contains(after, "Ticket_Office: violated");
}

#[test]
fn a_claim_that_holds_says_under_what() {
    let run = check("ticket_office.adb", &["--ltl", "<> done(Clerk)"]);
    assert_contains(&run.stdout, "safe: <> done(Clerk) holds on every fair run");
}

#[test]
fn json_has_the_claim_and_the_steps() {
    let line = passed_over("json").json();
    assert_eq!(line["file"], "ticket_office.adb");
    let claim = json!({"ltl": "<> done(Clerk)", "fairness": "justice", "queues": "any"});
    assert_eq!(line["claim"], claim);
    let run = &line["counterexample"];
    assert_eq!(run["atoms"], json!({"done(Clerk)": false}));
    let call = json!({"process": "Regular", "action": "calls Clerk.Ask", "file": "ticket_office.adb", "line": 50});
    assert!(run["loop"].as_array().unwrap().contains(&call), "{run:#}");
}

#[test]
fn a_run_that_stops_has_an_empty_loop_and_a_bad_prefix_has_none() {
    let run = |formula| check("dropped_job.erl", &["--format", "json", "--ltl", formula]).json();
    let stuck = &run("<> done(main)")["counterexample"];
    assert_eq!(
        (&stuck["loop"], &stuck["waits"][0]["line"]),
        (&json!([]), &json!(16))
    );
    let early = &run("[] !done(worker)")["counterexample"];
    assert_eq!(
        (early.get("loop"), &early["atoms"]["done(worker)"]),
        (None, &json!(true))
    );
}

#[test]
fn sarif_has_one_flow_that_ends_in_the_loop() {
    let log = passed_over("sarif").json();
    let (rules, result) = (
        &log["runs"][0]["tool"]["driver"]["rules"],
        &log["runs"][0]["results"][0],
    );
    assert_eq!(result["ruleId"], "violated");
    assert!(
        rules
            .as_array()
            .unwrap()
            .iter()
            .any(|rule| rule["id"] == "violated")
    );
    let steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
        .as_array()
        .unwrap();
    let mut kinds: Vec<_> = steps.iter().map(|step| &step["kinds"][0]).collect();
    kinds.dedup();
    assert_eq!(kinds, ["prefix", "loop"]);
}
