//! A verdict depends on the code of its own processes, and on nothing else that is scanned.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;
use serde_json::Value;

use crate::support::project::Project;
use crate::support::random::{for_all, require};
use crate::support::systems::{self, Length, System};

/// Code that no generator writes, and that a real project has somewhere.
const ODDITIES: [&str; 4] = [
    "ok",
    "library_without_source:run()",
    "ets:new(other_table, [named_table])",
    "persistent_term:put(other_term, self())",
];

fn any_system() -> impl Strategy<Value = System> {
    prop_oneof![
        systems::erlang(Length::Any),
        systems::servers(),
        systems::tree()
    ]
}

/// The system's files, with a prefix on the name of each module, process and table.
fn renamed(system: &System, prefix: &str) -> Vec<(String, String)> {
    let names = Regex::new(r"\b(main|top|board|name|[sw]\d)\b").unwrap();
    let rename = |text: &str| names.replace_all(text, format!("{prefix}$1")).into_owned();
    let files = system.files.iter();
    files
        .map(|(name, text)| (rename(name), rename(text)))
        .collect()
}

/// The findings and the dismissals in the system's own files.
fn verdicts(system: &System, project: &Project) -> BTreeSet<String> {
    let options = [
        "--no-cache",
        "--jobs",
        "1",
        "--format",
        "json",
        "--list-dismissed",
    ];
    let report = project.run(&options).json();
    let is_own = |place: &Value| system.files.iter().any(|pair| place["file"] == *pair.0);
    let findings = report["findings"].as_array().unwrap().iter();
    let findings = findings.filter(|finding| is_own(&finding["waits"][0]));
    let findings = findings.map(|finding| {
        format!(
            "{} {} {}",
            finding["level"], finding["rule"], finding["waits"]
        )
    });
    let dismissed = report["dismissed"].as_array().unwrap().iter();
    let dismissed = dismissed
        .filter(|value| is_own(value))
        .map(Value::to_string);
    findings.chain(dismissed).collect()
}

#[test]
fn adding_removing_and_renaming_unrelated_modules_changes_no_verdict() {
    let wanted = [("finding", 20), ("dismissal", 40)];
    let inputs = (
        any_system(),
        [any_system(), any_system()],
        select(&ODDITIES),
    );
    for_all(60, &wanted, inputs, |(system, others, oddity), kinds| {
        let alone = verdicts(&system, &system.project());
        kinds.note(
            "finding",
            alone.iter().any(|text| !text.contains("outcome")),
        );
        kinds.note(
            "dismissal",
            alone.iter().any(|text| text.contains("outcome")),
        );
        // Their files are read before the system's own, or after, or both.
        for prefixes in [&["a_"][..], &["z_"], &["z_", "a_"]] {
            let project = system.project();
            for (other, prefix) in others.iter().zip(prefixes) {
                for (name, text) in renamed(other, prefix) {
                    project.write(name, text);
                }
            }
            let odd = format!("-module(odd).\n-export([run/0]).\nrun() -> {oddity}.\n");
            project.write("odd.erl", odd);
            let together = verdicts(&system, &project);
            require(together == alone, || {
                let (lost, gained) = (&alone - &together, &together - &alone);
                format!("beside {prefixes:?} and {oddity}: lost {lost:#?}, gained {gained:#?}")
            })?;
        }
        Ok(())
    });
}
