//! The corners of C and its library in which a wrong `safe` or a wrong hang could hide.

use serde_json::Value;

use super::{assert_verdict, program};
use crate::support::project::assert_contains;

/// Under each model. A scan must find just the hangs.
#[track_caller]
fn assert_is(verdict: &str, code: &str) {
    let project = program(code);
    for model in ["--memory-model=sc", "--memory-model=ra"] {
        assert_verdict(&project, &[model, "--max-states=5000"], verdict);
    }
    // A program that races has no other verdict under C11.
    let own = super::check(&project, &["--max-states=5000"]).json();
    assert!(
        [verdict, "data-race"]
            .map(Into::<Value>::into)
            .contains(&own["verdict"]),
        "{own}"
    );
    let run = project.run(&["main.c", "--max-states=5000"]);
    assert_eq!(run.status, i32::from(verdict == "hang"), "{run:#?}");
}

#[track_caller]
fn assert_fails(words: &str, code: &str) {
    assert_is("assertion", code);
    assert_contains(
        &program(code)
            .run(&["check", "main.c", "--memory-model=ra"])
            .stdout,
        words,
    );
}

#[test]
fn to_read_what_was_never_set_is_a_failure() {
    for body in [
        "int x; return x;",
        "int a[2]; a[0] = 1; return a[1];",
        "struct pair p, q; p.a = 1; q = p; return q.b;",
        "struct pair *p = malloc(sizeof *p); return p->a;",
        "atomic_int *p = malloc(sizeof *p); return LOAD(*p);",
        "atomic_int *p = malloc(sizeof *p); atomic_fetch_add(p, 1);",
    ] {
        let code = format!("struct pair {{ int a, b; }}; int main(void) {{ {body} }}");
        assert_fails("never set", &code);
    }
}

#[test]
fn a_struct_may_be_copied_before_all_of_it_is_set() {
    assert_is(
        "safe",
        "struct pair { int a, b; } shared;
        int main(void) {
            struct pair own, *zeros = calloc(1, sizeof *zeros);
            own.a = 1; shared = own; assert(shared.a + zeros->b == 1);
        }",
    );
}

#[test]
fn a_cast_to_void_reads_nothing() {
    assert_is("safe", "int main(void) { int unused; (void)unused; }");
}

#[test]
fn a_lone_thread_can_join_itself() {
    let code = "int main(void) { pthread_join(pthread_self(), NULL); }";
    assert_is("hang", code);
}

#[test]
fn a_bound_that_a_probe_meets_first_still_counts() {
    assert_is(
        "incomplete",
        "atomic_int go, count; struct pair { int a, b; } pair; struct other { int c, d; };
        void *await(void *arg) { while (!LOAD(go)); return NULL; }
        void *work(void *arg) {
            while (atomic_fetch_add(&count, 1) < 60);
            struct other *other = (void *)&pair;
            STORE(go, other->d + 1);
            return NULL;
        }
        int main(void) { BOTH(await, work); }",
    );
}

#[test]
fn an_object_that_is_published_too_early_is_a_failure() {
    assert_fails(
        "never set",
        "_Atomic(int *) slot;
        void *make(void *arg) { int *p = malloc(sizeof *p); STORE(slot, p); *p = 0; return NULL; }
        void *use(void *arg) { int *p = LOAD(slot); assert(!p || *p == 0); return NULL; }
        int main(void) { BOTH(make, use); }",
    );
}

#[test]
fn a_later_allocation_does_not_revive_a_dangling_pointer() {
    assert_fails(
        "has been freed",
        "int *make(void) { return calloc(1, sizeof(int)); }
        int main(void) { int *old = make(); free(old); make(); return *old; }",
    );
}

#[test]
fn to_free_an_array_races_with_each_of_its_elements() {
    assert_fails(
        "has been freed",
        "atomic_int *cells, started;
        void *work(void *arg) { STORE(started, 1); STORE(cells[1], 1); return NULL; }
        void *reap(void *arg) { while (!LOAD(started)); free(cells); return NULL; }
        int main(void) { cells = calloc(2, sizeof *cells); BOTH(work, reap); }",
    );
}

#[test]
fn a_mutex_can_be_freed_while_it_is_held() {
    assert_fails(
        "has been freed",
        "struct job { pthread_mutex_t lock; atomic_int done; } *job;
        void *work(void *arg) {
            struct job *own = job;
            pthread_mutex_lock(&own->lock); STORE(own->done, 1); pthread_mutex_unlock(&own->lock);
            return NULL;
        }
        void *reap(void *arg) { while (!LOAD(job->done)); free(job); return NULL; }
        int main(void) { job = calloc(1, sizeof *job); BOTH(work, reap); }",
    );
}

#[test]
fn only_a_weak_compare_exchange_fails_for_no_reason() {
    for (call, verdict) in [
        ("atomic_compare_exchange_weak(&x, &old, 1)", "assertion"),
        ("atomic_compare_exchange_strong(&x, &old, 1)", "safe"),
        (
            "__atomic_compare_exchange_n(&x, &old, 1, 1, 4, 2)",
            "assertion",
        ),
        ("__atomic_compare_exchange_n(&x, &old, 1, 0, 4, 2)", "safe"),
    ] {
        let code = format!(
            "atomic_int x; int main(void) {{ int old = 0; do assert({call}); while (0); }}"
        );
        assert_is(verdict, &code);
    }
}

#[test]
fn failing_for_no_reason_is_no_hang() {
    for (release, verdict) in [("STORE(lock, 0);", "safe"), ("", "hang")] {
        let code = format!(
            "atomic_int lock;
            int try_lock(void) {{ int old = 0; return atomic_compare_exchange_weak(&lock, &old, 1); }}
            void *run(void *arg) {{ while (!try_lock()); {release} return NULL; }}
            int main(void) {{ BOTH(run, run); }}"
        );
        assert_is(verdict, &code);
    }
}

#[test]
fn a_function_that_ends_by_calling_itself_is_a_loop() {
    for (release, verdict) in [("STORE(lock, 0);", "safe"), ("", "hang")] {
        let code = format!(
            "atomic_int lock;
            int take(int a, int b) {{ if (!atomic_exchange(&lock, 1)) return a + b; return take(b, a); }}
            void *run(void *arg) {{ assert(take(1, 2) == 3); {release} return NULL; }}
            int main(void) {{ BOTH(run, run); }}"
        );
        assert_is(verdict, &code);
    }
    let code =
        "atomic_int go; void await(void) { if (!LOAD(go)) await(); } int main(void) { await(); }";
    assert_is("hang", code);
}

#[test]
fn any_other_recursion_that_polls_meets_a_bound() {
    assert_is(
        "incomplete",
        "atomic_int go;
        int turns(void) { return LOAD(go) ? 0 : 1 + turns(); }
        int main(void) { return turns(); }",
    );
}

#[test]
fn the_clock_moves() {
    let code = "int main(void) {
        struct timespec before, after;
        clock_gettime(CLOCK_MONOTONIC, &before); clock_gettime(CLOCK_MONOTONIC, &after);
        assert(before.tv_sec == after.tv_sec);
    }";
    assert_fails("fails assert(before", code);
}

#[test]
fn threads_may_run_for_ever_once_main_has_exited() {
    assert_is(
        "safe",
        "atomic_int turn;
        void *play(void *arg) { for (;;) { while (LOAD(turn) != (long)arg); STORE(turn, !arg); } }
        int main(void) {
            pthread_t a, b;
            pthread_create(&a, NULL, play, NULL); pthread_create(&b, NULL, play, (void *)1);
            pthread_exit(NULL);
        }",
    );
}

#[test]
fn the_threads_of_c11_are_those_of_posix() {
    for (signal, verdict) in [("cnd_signal(&changed);", "safe"), ("", "hang")] {
        let code = format!(
            "#include <threads.h>
            mtx_t lock; cnd_t changed; int ready;
            int await(void *arg) {{
                mtx_lock(&lock); while (!ready) cnd_wait(&changed, &lock); mtx_unlock(&lock);
                return -7;
            }}
            int main(void) {{
                thrd_t thread; int result;
                mtx_init(&lock, mtx_plain); cnd_init(&changed);
                assert(thrd_create(&thread, await, NULL) == thrd_success);
                mtx_lock(&lock); ready = 1; {signal} mtx_unlock(&lock);
                thrd_join(thread, &result); assert(result == -7);
            }}"
        );
        assert_is(verdict, &code);
    }
}
