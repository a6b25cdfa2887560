use std::path::Path;

use deadlock_analyzer::{Finding, GapKind, samples};
use deadlock_reports::{UriBase, sarif};
use serde_json::{Value, json};

use crate::undecided_cycle;

fn run(findings: Vec<Finding>, gaps: &[GapKind]) -> Value {
    let base = UriBase::new(Path::new("/")).unwrap();
    let log = sarif::scan(&samples::scan(findings, gaps), &base);
    serde_json::from_str::<Value>(&log).unwrap()["runs"][0].take()
}

fn result(finding: Finding) -> Value {
    run(vec![finding], &[])["results"][0].take()
}

fn each(array: &Value, read: impl Fn(&Value) -> Value) -> Value {
    array.as_array().unwrap().iter().map(read).collect()
}

fn flows(result: &Value) -> Value {
    let step = |step: &Value| {
        let location = &step["location"];
        let line = &location["physicalLocation"]["region"]["startLine"];
        json!([step["executionOrder"], location["message"]["text"], line])
    };
    let flow = |flow: &Value| each(&flow["locations"], step);
    each(&result["codeFlows"][0]["threadFlows"], flow)
}

#[test]
fn the_first_wait_is_the_location_and_the_message_links_to_all() {
    let result = result(samples::call_cycle());
    assert_eq!(result["level"], "warning");
    let region = json!({"startLine": 4, "startColumn": 15, "endLine": 4, "endColumn": 31});
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "src/orders.erl"}, "region": region})
    );
    let ids = each(&result["relatedLocations"], |wait| wait["id"].clone());
    assert_eq!(ids, json!([1, 2]));
    let message = result["message"]["text"].as_str().unwrap();
    assert!(message.contains("[billing waits for orders (a reply, with a timeout)](2)"));
}

#[test]
fn each_process_has_one_flow_that_names_every_frame() {
    let expected = json!([
        [
            [null, "orders is in orders:handle_call/3", 2],
            [null, "orders is in orders:settle/0", 4],
            [2, r"orders calls billing with {{charge, \[card\]}}", 4],
        ],
        [
            [null, "billing is in billing:handle_call/3", 2],
            [3, "billing calls orders with total", 2],
        ],
        [[1, "client calls orders with place (in library code)", 4]],
    ]);
    assert_eq!(flows(&result(samples::call_cycle())), expected);
}

#[test]
fn an_undecided_result_is_a_note_with_no_empty_flow() {
    let result = result(undecided_cycle());
    assert_eq!(result["level"], "note");
    let lengths = each(&flows(&result), |flow| {
        flow.as_array().unwrap().len().into()
    });
    assert_eq!(lengths, json!([3, 2]));
}

#[test]
fn a_fingerprint_ignores_the_order_of_waits_and_is_never_shared() {
    let fingerprint = |result: &Value| result["partialFingerprints"].clone();
    let mut rotated = samples::call_cycle();
    rotated.participants.swap(0, 1);
    let twice = run(vec![samples::call_cycle(), samples::call_cycle()], &[]);
    let fingerprints = each(&twice["results"], fingerprint);
    assert_eq!(fingerprints[0], fingerprint(&result(rotated)));
    assert_ne!(fingerprints[0], fingerprints[1]);
}

#[test]
fn only_gaps_that_hide_source_are_notified() {
    let run = run(Vec::new(), &[GapKind::Target, GapKind::Syntax]);
    let notifications = &run["invocations"][0]["toolExecutionNotifications"];
    let levels = each(notifications, |notification| notification["level"].clone());
    assert_eq!(levels, json!(["warning"]));
    assert_eq!(run["results"], json!([]));
}
