//! Every kind of log that we write is valid SARIF 2.1.0.

use std::path::Path;
use std::process::Command;

use crate::output_of;
use crate::support::corpus::{Case, cases, closed_cases};
use crate::support::project::{Project, Run};

#[track_caller]
fn assert_valid(runs: impl IntoIterator<Item = Run>) {
    let logs = Project::new(&[]);
    let mut validator = Command::new("jsonschema");
    let mut has_findings = false;
    for (number, run) in runs.into_iter().enumerate() {
        has_findings |= run.stdout.contains("\"ruleId\"");
        let file = format!("{number}.sarif");
        logs.write(&file, run.stdout);
        validator.args(["--instance", &file]);
    }
    let schema =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/outside/sarif-schema-2.1.0.json");
    if let Err(violations) = output_of(validator.arg(schema).current_dir(logs.path())) {
        panic!("{violations}");
    }
    assert!(has_findings, "logs without results prove little");
}

#[test]
fn scans() {
    assert_valid(cases().iter().map(|case| case.project().run_sarif(&[])));
}

#[test]
fn checks() {
    let check = |case: &Case| {
        case.project()
            .run_sarif(&["check", "src", "--max-states", "2000"])
    };
    assert_valid(closed_cases().iter().map(check));
}

#[test]
fn counterexamples() {
    let project = Case::named("ada/fair-termination").project();
    let claims: [&[&str]; 4] = [
        &["--ltl", "<> done(T0)", "--fairness", "justice"],
        &["--ltl", "[] T0.N > 0"],
        &["--ltl", "T0.N = 0"],
        &["--proof-rule", "invariance", "--phi", "T0.N < 2"],
    ];
    assert_valid(claims.map(|claim| project.run_sarif(&[&["check", "src"], claim].concat())));
}

#[test]
fn gaps_and_exhausted_searches() {
    let project = Case::named("erlang/philosophers-lists-map").project();
    project.write(
        "src/a b.erl",
        "-module('a b').\n-include(\"gone.hrl\").\nf( -> .\n",
    );
    assert_valid([
        project.run_sarif(&["--max-states", "1"]),
        project.run_sarif(&["check", "src", "--max-states", "1"]),
    ]);
}
