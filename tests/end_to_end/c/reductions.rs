//! Programs whose one bad run a reduction could leave out, or whose race it could lose sight of.

use super::{assert_verdict, program};

#[track_caller]
fn assert_is(verdict: &str, options: &[&str], code: &str) {
    let project = program(&format!(
        "#define GET(x) atomic_load_explicit(&(x), memory_order_relaxed)
        #define SET(x, value) atomic_store_explicit(&(x), value, memory_order_relaxed)
        #define PAIR(f, a, b) pthread_t one, two; pthread_create(&one, NULL, f, a); \\
            pthread_create(&two, NULL, f, b); pthread_join(one, NULL); pthread_join(two, NULL)
        {code}"
    ));
    // Without `--all`, a sample could find what the exhaustive search misses.
    for search in [&["--all"][..], &["--no-reduction"]] {
        assert_verdict(&project, &[options, search].concat(), verdict);
    }
}

#[test]
fn a_thread_that_later_becomes_a_twin_may_still_win() {
    for start in ["", "SET(other, 1);"] {
        let code = format!(
            "atomic_int x, turn, other;
            void *run(void *first) {{ if (first) assert(!x); if (!atomic_exchange(&turn, 1)) x = 1; return NULL; }}
            int main(void) {{ {start} PAIR(run, &x, NULL); }}"
        );
        assert_is("assertion", &[], &code);
    }
}

#[test]
fn a_name_that_is_only_polled_tells_twins_apart() {
    assert_is(
        "safe",
        &[],
        "atomic_ulong last;
        void *run(void *second) {
            if (second) last = pthread_self();
            for (;;) { unsigned long seen = last; if (seen == pthread_self() || seen == 1) break; }
            last = 1;
            return NULL;
        }
        int main(void) { PAIR(run, NULL, &last); }",
    );
}

#[test]
fn a_loop_stores_again_after_another_thread_has() {
    assert_is(
        "assertion",
        &["--max-states=3000"],
        "atomic_int stop, b;
        void *clear(void *arg) { while (!LOAD(stop)) STORE(b, 0); return NULL; }
        void *set(void *arg) { STORE(b, 1); assert(LOAD(b)); STORE(stop, 1); return NULL; }
        int main(void) { BOTH(clear, set); }",
    );
}

#[test]
fn a_poller_keeps_the_messages_of_a_long_history() {
    assert_is(
        "assertion",
        &["--skip=hangs"],
        "atomic_int x, done;
        void *poll(void *arg) { while (!GET(done)) {} while (GET(x) != 1) {} abort(); }
        void *count(void *arg) { for (int i = 1; i < 22; i++) SET(x, i); SET(done, 1); return NULL; }
        int main(void) { BOTH(poll, count); }",
    );
}

#[test]
fn a_race_with_an_atomic_access_shows_in_either_order() {
    for code in [
        "void *a(void *arg) { __sync_bool_compare_and_swap(&x, 0, 1); return NULL; }
        void *b(void *arg) { __atomic_store_n(&x, 2, __ATOMIC_SEQ_CST); return (void *)(long)x; }",
        "void __VERIFIER_atomic_look(void) { assert(x < 2); }
        void *a(void *arg) { x = 1; return NULL; }
        void *b(void *arg) { __VERIFIER_atomic_look(); return NULL; }",
    ] {
        assert_is(
            "data-race",
            &[],
            &format!("int x; {code} int main(void) {{ BOTH(a, b); }}"),
        );
    }
}

#[test]
fn a_thread_that_has_ended_unjoined_can_still_race() {
    for code in [
        "void *run(void *cell) { SET(*(atomic_int *)cell, 1); SET(done, 1); return NULL; }
        int main(void) { atomic_int *cell = malloc(sizeof *cell); pthread_create(&t, NULL, run, cell); while (!GET(done)) {} free(cell); }",
        "void *run(void *arg) { SET(done, 1 + x); return NULL; }
        int main(void) {
            for (int i = 0; i < 2; i++) {
                pthread_t own; pthread_create(&own, NULL, run, NULL);
                if (i) pthread_join(own, NULL); else while (!GET(done)) {}
            }
            x = 1;
        }",
        "pthread_mutex_t m;
        void *run(void *arg) { x = 1; pthread_mutex_lock(&m); pthread_mutex_unlock(&m); SET(done, 1); return NULL; }
        int main(void) { pthread_create(&t, NULL, run, NULL); while (!GET(done)) {} pthread_mutex_destroy(&m); return x; }",
    ] {
        assert_is("data-race", &[], &format!("int x; atomic_int done; pthread_t t; {code}"));
    }
}

#[test]
fn a_race_that_is_skipped_is_one_of_relaxed_accesses() {
    assert_is(
        "assertion",
        &["--skip=races"],
        "volatile int x, y;
        void *a(void *arg) { x = 1; y = 1; return NULL; }
        void *b(void *arg) { if (y) assert(x); return NULL; }
        int main(void) { BOTH(a, b); }",
    );
}

#[test]
fn a_spinning_update_may_come_before_the_write_that_makes_it_spin() {
    let code = "atomic_int go, taken;
        #define TAKE(x, old) do { seen = old; atomic_compare_exchange_strong_explicit(&(x), &seen, 2, \\
            memory_order_acq_rel, memory_order_acquire); } while (seen != old)
        int before;
        void *give(void *unused) { STORE(go, 1); before = atomic_exchange(&taken, 2); return NULL; }
        void *take(void *unused) { int seen; TAKE(go, 1); TAKE(taken, 0); return NULL; }
        int main(void) { BOTH(give, take); assert(before == 0); }";
    assert_is("assertion", &["--skip", "hangs"], code);
}
