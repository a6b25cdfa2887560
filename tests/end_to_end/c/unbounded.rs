//! Any number of threads in one function.

use super::{assert_verdict, check, example, program};
use crate::support::project::assert_contains;

#[test]
fn a_failure_comes_with_as_many_threads_as_it_needs() {
    let report = assert_verdict(&example("seats.c"), &["--unbounded=guest"], "assertion");
    assert_eq!(report["threads"], 4);
    let schedule = report["findings"][0]["schedule"].to_string();
    assert_contains(&schedule, "guest #4");
}

#[test]
fn message_passing_is_safe_for_any_number_of_threads() {
    for option in ["--unbounded=producer", "--unbounded=consumer"] {
        assert_verdict(&example("message-passing.c"), &[option], "safe");
    }
}

#[test]
fn a_failure_that_needs_very_many_threads_gets_them() {
    let project = program(
        "atomic_int n;
        void *count(void *arg) { int seen = LOAD(n); assert(seen < 40); STORE(n, seen + 1); return NULL; }
        int main(void) { return 0; }",
    );
    let options = ["--unbounded=count", "--max-states=2000"];
    assert_eq!(
        assert_verdict(&project, &options, "assertion")["threads"],
        41
    );
}

#[test]
fn a_join_waits_for_the_threads_that_the_failure_needs() {
    let project = program(
        "atomic_int n;
        void *count(void *arg) { int seen = LOAD(n); if (seen < 9) STORE(n, seen + 1); return NULL; }
        int main(void) { pthread_t t; pthread_create(&t, NULL, count, NULL); pthread_join(t, NULL); assert(LOAD(n) < 9); }",
    );
    assert_eq!(
        assert_verdict(&project, &["--unbounded=count"], "assertion")["threads"],
        9
    );
}

#[test]
fn a_failure_that_needs_more_threads_than_a_run_can_have_is_not_safe() {
    let project = program(
        "atomic_int n;
        void *count(void *arg) { int seen = LOAD(n); assert(seen < 230); STORE(n, seen + 1); return NULL; }
        int main(void) { return 0; }",
    );
    assert_verdict(
        &project,
        &["--unbounded=count", "--max-states=2000"],
        "incomplete",
    );
}

#[test]
fn a_read_modify_write_is_refused_with_the_reason() {
    for statement in [
        "atomic_fetch_add(&n, 1);",
        "atomic_thread_fence(memory_order_seq_cst);",
        "pthread_mutex_lock(&m);",
    ] {
        let project = program(&format!(
            "atomic_int n; pthread_mutex_t m; void step(void) {{\n{statement} }}
            void *many(void *arg) {{ step(); return NULL; }}
            void *other(void *arg) {{ return NULL; }}
            int main(void) {{ step(); }}"
        ));
        let run = check(&project, &["--unbounded=many"]);
        assert_eq!(run.status, 2, "{statement}");
        assert_contains(&run.stderr, "main.c:3");
        assert_contains(&run.stderr, "undecidable");
        assert_verdict(&project, &["--unbounded=other"], "safe");
    }
}

#[test]
fn it_needs_a_function_of_the_program_and_release_acquire() {
    let project = example("seats.c");
    let run = check(&project, &["--unbounded=host"]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "no function `host`");
    check(&project, &["--unbounded=guest", "--memory-model=sc"]).assert_refused("--unbounded");
}
