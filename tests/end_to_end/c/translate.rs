//! `translate`, with `check` as the checker of sequential consistency.

use super::{assert_verdict, example, program};
use crate::support::project::Project;

#[track_caller]
fn assert_translated(name: &str, view_bound: &str, verdict: &str) {
    let run = example(name).run(&["translate", "main.c", "--view-bound", view_bound]);
    assert_eq!((run.status, &*run.stderr), (0, ""));
    let translated = Project::new(&[("main.c", &run.stdout)]);
    assert_verdict(&translated, &["--memory-model=sc"], verdict);
}

#[test]
fn a_weak_failure_becomes_one_under_sequential_consistency() {
    assert_translated("store-buffering.c", "0", "assertion");
    assert_translated("peterson.c", "1", "assertion");
}

#[test]
fn a_failure_beyond_the_bound_is_left_out() {
    assert_translated("peterson.c", "0", "safe");
}

#[test]
fn a_safe_program_stays_safe() {
    assert_translated("mutex-order-fixed.c", "2", "safe");
}

#[test]
fn a_weak_compare_exchange_can_still_fail_for_no_reason() {
    let code = "atomic_int x; int main(void) { int old = 0; assert(atomic_compare_exchange_weak(&x, &old, 1)); }";
    let run = program(code).run(&["translate", "main.c"]);
    let translated = Project::new(&[("main.c", &run.stdout)]);
    assert_verdict(&translated, &["--memory-model=sc"], "assertion");
}

#[test]
fn the_result_can_go_to_a_file() {
    let project = example("store-buffering.c");
    let run = project.run(&["translate", "main.c", "-o", "out.c"]);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    let written = std::fs::read_to_string(project.path().join("out.c")).unwrap();
    assert_eq!(written, project.run(&["translate", "main.c"]).stdout);
}

#[test]
fn what_cannot_be_translated_is_refused_with_its_line() {
    let project = program("pthread_cond_t c; int main(void) {\npthread_cond_signal(&c); }");
    let run = project.run(&["translate", "main.c"]);
    run.assert_refused("main.c:3: a condition variable cannot be translated");
    project
        .run(&["translate", "absent.c"])
        .assert_refused("absent.c");
}
