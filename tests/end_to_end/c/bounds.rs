//! A search that a bound has cut short is never safe.

use super::{assert_verdict, check, example};
use crate::support::project::assert_contains;

#[track_caller]
fn assert_cut(name: &str, option: &str, bound: &str) {
    let report = assert_verdict(&example(name), &[option, bound], "incomplete");
    assert_contains(report["reason"].as_str().unwrap(), option);
}

#[test]
fn a_view_bound_hides_a_failure_that_needs_more_switches() {
    // One thread must see the other in the critical section.
    assert_cut("peterson.c", "--view-bound", "0");
    assert_verdict(&example("peterson.c"), &["--view-bound", "1"], "assertion");
}

#[test]
fn stale_reads_need_no_view_switch() {
    let project = example("store-buffering.c");
    assert_verdict(&project, &["--view-bound", "0"], "assertion");
}

#[test]
fn a_spin_loop_that_the_view_bound_holds_back_is_no_hang() {
    assert_cut("message-passing.c", "--view-bound", "0");
    let project = example("message-passing.c");
    assert_verdict(&project, &["--view-bound", "1"], "safe");
}

#[test]
fn a_context_bound_hides_a_failure_that_needs_more_switches() {
    // From `main` to the first thread, to the second, back to the first, and to `main`.
    assert_cut("lost-update.c", "--context-bound", "3");
    let project = example("lost-update.c");
    let report = assert_verdict(&project, &["--context-bound", "4"], "assertion");
    assert_eq!(report["memory_model"], "sc");
}

#[test]
fn a_context_bound_that_cuts_nothing_leaves_a_program_safe() {
    let project = example("store-buffering.c");
    assert_verdict(&project, &["--context-bound", "50"], "safe");
}

#[test]
fn the_limit_on_states_applies() {
    assert_cut("peterson-fenced.c", "--max-states", "5");
}

#[test]
fn a_bound_of_the_other_model_is_refused() {
    let project = example("peterson.c");
    check(&project, &["--view-bound=1", "--memory-model=sc"]).assert_refused("--view-bound");
    check(&project, &["--context-bound=1", "--memory-model=ra"]).assert_refused("--context-bound");
    check(&project, &["--view-bound=1", "--context-bound=1"]).assert_refused("--view-bound");
}
