//! The claims in `corpus/liveness`, and Figure 1 of Pnueli and de Roever.

use rayon::prelude::*;
use serde_json::Value;

use super::check;
use crate::support::corpus::{self, Case};
use crate::support::project::Project;

struct Expectation {
    file: String,
    verdict: String,
    options: Vec<String>,
}

fn expectations() -> Vec<Expectation> {
    let mut all = Vec::new();
    for path in corpus::liveness_programs() {
        let (text, before) = (std::fs::read_to_string(&path).unwrap(), all.len());
        for (head, formula) in text.lines().filter_map(|line| line.split_once(" --ltl ")) {
            let mut words = head.split_whitespace().skip(1);
            all.push(Expectation {
                file: path.file_name().unwrap().to_string_lossy().into(),
                verdict: words.next().unwrap().trim_end_matches(':').into(),
                options: words.chain(["--ltl", formula]).map(String::from).collect(),
            });
        }
        assert!(all.len() > before, "{} claims nothing", path.display());
    }
    assert!(!all.is_empty(), "the corpus is missing");
    all
}

/// Checks each claim that `options` gives more options for.
fn assert_verdicts(more: impl Fn(&Expectation) -> Option<&'static [&'static str]> + Sync) {
    let objection = |expectation: &Expectation| {
        let options: Vec<&str> = expectation.options.iter().map(String::as_str).collect();
        let run = check(
            &expectation.file,
            &[&options, more(expectation)?, &["--format", "json"]].concat(),
        );
        let status = i32::from(expectation.verdict == "violated");
        (run.status != status || run.json()["verdict"] != expectation.verdict).then(|| {
            format!(
                "{} {options:?}: not {}: {run:?}",
                expectation.file, expectation.verdict
            )
        })
    };
    let objections: Vec<_> = expectations().par_iter().filter_map(objection).collect();
    assert!(objections.is_empty(), "\n{}\n", objections.join("\n"));
}

#[test]
fn each_claim_gets_its_verdict() {
    assert_verdicts(|_| Some(&[]));
}

#[test]
fn reduction_changes_no_verdict() {
    assert_verdicts(|_| Some(&["--no-reduction"]));
}

#[test]
fn fair_entries_and_queues_agree() {
    assert_verdicts(|expectation| {
        let is_default = expectation.options[0] == "--ltl" && expectation.file.ends_with(".adb");
        is_default.then_some(&["--queues", "any"])
    });
}

fn termination(project: &Project, options: &[&str]) -> Value {
    let command = ["check", "src", "--format", "json", "--ltl", "<> done(T0)"];
    project.run(&[&command, options].concat()).json()
}

#[test]
fn justice_lets_figure_1_pass_over_t1() {
    let project = Case::named("ada/fair-termination").project();
    let result = termination(&project, &["--fairness", "justice"]);
    assert_eq!(result["verdict"], "violated");
    let run = &result["counterexample"];
    let has = |list: &str, name: &str| {
        let mut entries = run[list].as_array().unwrap().iter();
        entries.any(|entry| entry["process"] == name)
    };
    assert!(has("loop", "T0") && has("loop", "T2"), "{run:#}");
    assert!(!has("loop", "T1") && has("waits", "T1"), "{run:#}");
}

#[test]
fn figure_1_ends_on_every_fair_run_once_its_counter_has_a_cap() {
    let project = Case::named("ada/fair-termination").project();
    for queues in ["fifo", "any"] {
        let result = termination(&project, &["--queues", queues, "--max-states", "20000"]);
        assert_eq!(result["verdict"], "incomplete");
    }
    let text = std::fs::read_to_string(project.path().join("src/main.adb")).unwrap();
    project.write(
        "src/main.adb",
        text.replace("elsif N > 0", "elsif N in 1 .. 3"),
    );
    for queues in ["fifo", "any"] {
        assert_eq!(
            termination(&project, &["--queues", queues])["verdict"],
            "safe"
        );
    }
}
