//! A search that could not see everything never says that a claim holds.

use crate::support::project::{Project, Run, assert_contains};

const COUNTER: &str = "long n;\nint main(void) { for (;;) n++; }\n";

fn check(file: &str, text: &str, options: &[&str]) -> Run {
    Project::new(&[(file, text)]).run(&[&["check", file], options].concat())
}

#[track_caller]
fn assert_incomplete(run: &Run, reason: &str) {
    assert_eq!(run.status, 3, "{run:#?}");
    assert_contains(&run.stdout, "incomplete");
    assert_contains(&run.stdout, reason);
}

#[test]
fn each_bound_names_its_option() {
    let invariance = ["--proof-rule", "invariance", "--phi", "n >= 0"];
    for claim in [&["--ltl", "[] n >= 0"][..], &invariance] {
        for bound in [["--max-states", "500"], ["--max-memory", "1"]] {
            let run = check("a.c", COUNTER, &[claim, &bound].concat());
            assert_incomplete(&run, bound[0]);
            assert_eq!(run.stderr, "", "progress is only for a terminal");
        }
    }
}

#[test]
fn a_violation_within_the_bound_is_found_among_endless_states() {
    let run = check(
        "a.c",
        COUNTER,
        &["--ltl", "[] n < 20", "--max-states", "500"],
    );
    assert_eq!(run.status, 1, "{run:#?}");
}

#[test]
fn an_atom_without_a_value_decides_nothing() {
    let unset = "procedure P is N : Integer; begin null; end P;";
    assert_incomplete(&check("p.adb", unset, &["--ltl", "[] N = 1"]), "no value");
    let zero = "int n = 1;\nint main(void) { n = 0; }\n";
    assert_incomplete(&check("a.c", zero, &["--ltl", "[] 1 / n == 1"]), "no value");
    let huge = "unsigned long n = 1;\nint main(void) { n = -1; }\n";
    assert_incomplete(&check("a.c", huge, &["--ltl", "[] n > 0"]), "no value");
}

#[test]
fn source_that_was_not_understood_proves_nothing() {
    let text = "-module(m).\n-export([main/0]).\nmain() -> ok.\nf( -> .\n";
    let run = check("m.erl", text, &["--ltl", "<> done(main)"]);
    assert_incomplete(&run, "not understood");
}
