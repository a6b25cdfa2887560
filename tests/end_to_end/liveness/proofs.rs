//! The premises of the proof rules, where they hold and where they fail.

use serde_json::{Value, json};

use super::check;
use crate::support::project::assert_contains;

fn prove(file: &str, rule: &str, texts: &[&str]) -> Value {
    let named = ["--phi", "--psi", "--helpful"].into_iter().zip(texts);
    let mut options = vec!["--format", "json", "--proof-rule", rule];
    options.extend(named.flat_map(|(option, text)| [option, text]));
    let run = check(file, &options);
    let result = run.json();
    assert_eq!(
        run.status,
        i32::from(result["verdict"] == "violated"),
        "{run:#?}"
    );
    result["counterexample"].clone()
}

const OFFICE: &str = "ticket_office.adb";

#[test]
fn invariance() {
    let failure = |phi| prove(OFFICE, "invariance", &[phi]);
    assert_eq!(failure("Served <= 2"), Value::Null);
    assert_eq!(failure("Served > 0")["premise"], 1);
    let run = failure("Served < 2");
    assert_eq!(run["premise"], 2);
    let step = run["transition"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&step["process"], &step["line"]),
        (&json!("Clerk"), &json!(36))
    );
}

#[test]
fn justice() {
    let failure = |texts: [&str; 3]| prove("ledger.adb", "justice", &texts)["premise"].clone();
    assert_eq!(
        failure(["Stock(Red) = 3", "Stock(Red) = 2", "Ledger"]),
        Value::Null
    );
    assert_eq!(failure(["Stock(Red) = 3", "Stock(Red) = 1", "Ledger"]), 1);
    assert_eq!(
        failure([
            "Stock(Blue) = 1",
            "Stock(Red) = 2 && Stock(Blue) = 2",
            "Ledger"
        ]),
        2
    );
    // A task that waits at an entry is not enabled.
    let run = prove(
        OFFICE,
        "justice",
        &["at(Manager, Closing)", "!at(Manager, Closing)", "Manager"],
    );
    assert_eq!(run["premise"], 3);
}

#[test]
fn fairness() {
    let waiting = "at(Manager, Closing) && Open";
    assert_eq!(
        prove(OFFICE, "fairness", &[waiting, "!Open", "Manager"]),
        Value::Null
    );
    assert_eq!(
        prove(OFFICE, "fairness", &[waiting, "!Open", "Clerk"])["premise"],
        3
    );
    let run = prove(
        "two_doors.adb",
        "fairness",
        &["at(Guest, Knock)", "!at(Guest, Knock)", "Guest"],
    );
    assert_eq!(run["premise"], 4);
    assert_ne!(run["loop"], json!([]));
}

#[test]
fn the_text_names_the_premise_and_the_transition() {
    let run = check(OFFICE, &["--proof-rule", "invariance", "--phi", "Open"]);
    assert_contains(&run.stdout, "premise 2 of the rule of invariance fails");
    let (_, transition) = run.stdout.split_once("The transition that fails:").unwrap();
    assert_contains(transition, "Open becomes false  ticket_office.adb:34");
}
