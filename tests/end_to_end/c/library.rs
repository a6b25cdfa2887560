//! The use and the misuse of threads, mutexes and barriers.

use super::{assert_verdict, program};
use crate::support::project::assert_contains;

const DECLARATIONS: &str = "#include <errno.h>
    pthread_mutex_t m; pthread_barrier_t b; pthread_mutexattr_t kind; pthread_t t; int *p;
    void *idle(void *arg) { return arg; }
    void *take(void *arg) { pthread_mutex_lock(&m); pthread_mutex_unlock(&m); return arg; }
    void *meet(void *arg) { pthread_barrier_wait(&b); return arg; }
    void leave(int *own) { p = own; pthread_exit(NULL); }
    void *lend(void *arg) { int own = 0; leave(&own); return arg; }";

#[track_caller]
fn assert_is(verdict: &str, body: &str) -> String {
    let project = program(&format!("{DECLARATIONS}\nint main(void) {{ {body} }}"));
    assert_verdict(&project, &["--memory-model=ra"], verdict);
    assert_verdict(&project, &[], verdict)["findings"][0]["message"].to_string()
}

#[test]
fn misuse_is_a_failure() {
    for (body, words) in [
        (
            "pthread_mutex_destroy(&m); pthread_mutex_lock(&m);",
            "has been destroyed",
        ),
        (
            "pthread_mutex_destroy(&m); pthread_mutex_destroy(&m);",
            "has been destroyed",
        ),
        (
            "pthread_mutex_lock(&m); pthread_mutex_destroy(&m);",
            "that is locked",
        ),
        (
            "pthread_create(&t, NULL, take, NULL); pthread_mutex_destroy(&m);",
            "mutex",
        ),
        ("pthread_barrier_wait(&b);", "not initialized"),
        (
            "pthread_barrier_init(&b, NULL, 1); pthread_barrier_destroy(&b); pthread_barrier_wait(&b);",
            "destroyed",
        ),
        (
            "pthread_barrier_init(&b, NULL, 1); pthread_barrier_init(&b, NULL, 2);",
            "already initialized",
        ),
        (
            "pthread_create(&t, NULL, idle, NULL); pthread_join(t, NULL); pthread_join(t, NULL);",
            "has been joined",
        ),
        (
            "pthread_create(&t, NULL, idle, NULL); pthread_detach(t); pthread_join(t, NULL);",
            "or detached",
        ),
        (
            "pthread_create(&t, NULL, lend, NULL); pthread_join(t, NULL); *p = 1;",
            "has been freed",
        ),
    ] {
        assert_contains(&assert_is("assertion", body), words);
    }
}

#[test]
fn what_is_destroyed_can_be_initialized_again() {
    assert_is(
        "safe",
        "for (int round = 0; round < 2; round++) {
            pthread_mutex_init(&m, NULL); BOTH(take, take); pthread_mutex_destroy(&m);
            pthread_barrier_init(&b, NULL, 2); BOTH(meet, meet); pthread_barrier_destroy(&b);
        }",
    );
}

#[test]
fn a_recursive_mutex_counts_its_holder_and_keeps_others_out() {
    let start = "pthread_mutexattr_init(&kind); pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
        pthread_mutex_init(&m, &kind); pthread_mutex_lock(&m); pthread_mutex_lock(&m); pthread_mutex_unlock(&m);";
    assert_is("hang", &format!("{start} BOTH(take, idle);"));
    assert_is(
        "safe",
        &format!("{start} pthread_mutex_unlock(&m); BOTH(take, idle);"),
    );
    assert_is(
        "safe",
        "static pthread_mutex_t own = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
        pthread_mutex_lock(&own); assert(!pthread_mutex_trylock(&own));",
    );
}

#[test]
fn an_error_checking_mutex_returns_its_errors() {
    assert_is(
        "safe",
        "pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK); pthread_mutex_init(&m, &kind);
        assert(pthread_mutex_unlock(&m) == EPERM); pthread_mutex_lock(&m); assert(pthread_mutex_lock(&m) == EDEADLK);",
    );
}

#[test]
fn only_a_detached_thread_ends_with_the_program() {
    let start = "pthread_mutex_lock(&m); pthread_create(&t, NULL, take, NULL);";
    assert_is("hang", start);
    assert_is("safe", &format!("{start} pthread_detach(t);"));
    assert_is(
        "hang",
        &format!("{start} pthread_detach(t); pthread_exit(NULL);"),
    );
    assert_is(
        "safe",
        "pthread_attr_t how; pthread_attr_init(&how); pthread_attr_setdetachstate(&how, PTHREAD_CREATE_DETACHED);
        pthread_mutex_lock(&m); pthread_create(&t, &how, take, NULL);",
    );
}

#[test]
fn a_timed_wait_that_is_repeated_for_ever_hangs() {
    let wait = "static pthread_cond_t c; struct timespec end = { 0 }; pthread_mutex_lock(&m);";
    assert_is(
        "hang",
        &format!("{wait} while (!p) pthread_cond_timedwait(&c, &m, &end);"),
    );
    assert_is(
        "safe",
        &format!("{wait} while (!p && !pthread_cond_timedwait(&c, &m, &end)) {{}}"),
    );
}

#[test]
fn an_assignment_makes_an_object_new() {
    assert_is(
        "safe",
        "static struct queue { pthread_mutex_t m; int n; } q;
        for (int round = 0; round < 2; round++) {
            q = (struct queue){ PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, 0 };
            pthread_mutex_lock(&q.m); pthread_mutex_lock(&q.m); pthread_mutex_unlock(&q.m); pthread_mutex_unlock(&q.m);
            pthread_mutex_destroy(&q.m);
        }
        pthread_attr_t how; pthread_attr_setdetachstate(&how, PTHREAD_CREATE_DETACHED); pthread_attr_init(&how);
        pthread_create(&t, &how, idle, NULL); pthread_join(t, NULL);",
    );
}

#[test]
fn a_thread_that_nobody_joins_is_not_idle_at_a_barrier() {
    assert_is(
        "hang",
        "pthread_barrier_init(&b, NULL, 2); pthread_create(&t, NULL, meet, NULL);",
    );
}

#[test]
fn a_string_that_is_printed_is_read() {
    let message = assert_is(
        "assertion",
        "char *text = calloc(2, 1); free(text); printf(\"%s\", text);",
    );
    assert_contains(&message, "has been freed");
}
