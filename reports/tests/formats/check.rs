use deadlock_analyzer::{CheckReport, CheckVerdict, samples};
use deadlock_reports::{json, text};
use serde_json::{Value, json};

use crate::plain;

fn one_of_each_verdict() -> [CheckReport; 3] {
    let incomplete = CheckVerdict::Incomplete("raise --max-states".into());
    [CheckVerdict::Safe, CheckVerdict::Hang, incomplete].map(samples::check)
}

#[test]
fn text_gives_each_program_a_verdict() {
    let text = plain(&text::check(&one_of_each_verdict()));
    let verdicts = text.lines().filter(|line| line.starts_with("orders:"));
    assert_eq!(
        Vec::from_iter(verdicts),
        [
            "orders:main/0: safe: no schedule hangs (12 states)",
            "orders:main/0: can hang (12 states)",
            "orders:main/0: incomplete after 12 states: raise --max-states",
        ]
    );
}

#[test]
fn json_gives_each_program_a_line() {
    let read = |line| {
        let program: Value = serde_json::from_str(line).unwrap();
        let first_wait = &program["findings"][0]["waits"][0];
        json!([program["verdict"], program["states"], first_wait["line"]])
    };
    assert_eq!(
        Value::from_iter(json::check(&one_of_each_verdict()).lines().map(read)),
        json!([
            ["safe", 12, null],
            ["hang", 12, 4],
            ["incomplete", 12, null]
        ])
    );
}
