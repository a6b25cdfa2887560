//! What code scanning needs from SARIF beyond its schema.

use serde_json::Value;

use crate::programs::{cache, cache_project, self_calling_cache, shop};
use crate::support::project::{Project, assert_contains};
use crate::support::sarif::{flow_places, items, reported, thread_flows};

fn only_result(project: &Project) -> Value {
    let log = project.run_sarif(&[]).json();
    assert_eq!(reported(&log).len(), 1, "{log:#}");
    log["runs"][0]["results"][0].clone()
}

#[test]
fn every_rule_is_described() {
    let log = cache_project("", "ok").run_sarif(&[]).json();
    let rules = &log["runs"][0]["tool"]["driver"]["rules"];
    let names: Vec<_> = items(rules).map(|rule| &rule["id"]).collect();
    assert_eq!(
        names,
        [
            "deadlock",
            "timeout-deadlock",
            "self-call",
            "starvation",
            "assertion",
            "unanswered-call",
            "data-race"
        ]
    );
    for rule in items(rules) {
        for key in ["shortDescription", "fullDescription", "help"] {
            assert_ne!(rule[key]["text"].as_str().unwrap(), "");
        }
    }
}

#[test]
fn the_message_links_to_every_wait() {
    let results = shop().results(&[]);
    assert_eq!(results.len(), 1);
    let waits = Vec::from_iter(&results[0].waits);
    assert_eq!(waits, ["src/billing.erl:8", "src/orders.erl:14"]);

    let result = only_result(&shop());
    for wait in items(&result["relatedLocations"]) {
        let link = format!(
            "[{}]({})",
            wait["message"]["text"].as_str().unwrap(),
            wait["id"]
        );
        assert_contains(result["message"]["text"].as_str().unwrap(), &link);
    }
}

#[test]
fn a_process_has_one_flow_with_its_whole_call_chain() {
    let result = only_result(&shop());
    let flows: Vec<_> = thread_flows(&result)
        .filter(|flow| flow["id"] == "orders")
        .collect();
    assert_eq!(flows.len(), 1);
    let places = Vec::from_iter(flow_places(flows[0])).join(" ");
    assert_contains(&places, "src/orders.erl:9 src/orders.erl:14");
}

#[test]
fn the_flows_interleave_into_one_schedule() {
    let result = only_result(&shop());
    let steps = thread_flows(&result).flat_map(|flow| items(&flow["locations"]));
    let mut orders: Vec<_> = steps
        .filter_map(|step| step["executionOrder"].as_u64())
        .collect();
    orders.sort_unstable();
    assert!(orders.len() > 2, "{result:#}");
    assert_eq!(orders, Vec::from_iter(1..=orders.len() as u64));
}

#[test]
fn terms_in_messages_are_not_placeholders() {
    assert_contains(&only_result(&shop()).to_string(), "{{charge, ");
}

#[test]
fn a_fingerprint_survives_moved_lines_and_tells_defects_apart() {
    let fingerprint = |project: Project| only_result(&project)["partialFingerprints"].clone();
    let original = fingerprint(self_calling_cache());
    assert_eq!(original, fingerprint(cache_project("\n\n", "count()")));
    assert_ne!(original, fingerprint(shop()));
}

#[test]
fn uris_are_encoded_and_relative_to_the_repository() {
    let source = cache("", "count()");
    let project = Project::new(&[(".git/HEAD", ""), ("my app/src/cache.erl", &source)]);
    let mut command = project.command(&["--format", "sarif"]);
    let output = command
        .current_dir(project.path().join("my app"))
        .output()
        .unwrap();
    let results = reported(&serde_json::from_slice(&output.stdout).unwrap());
    let places: Vec<_> = results.iter().map(|result| &result.place).collect();
    assert_eq!(places, ["my%20app/src/cache.erl:8"]);
}
