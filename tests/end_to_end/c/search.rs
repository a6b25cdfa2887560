//! A check ends at its first finding, and does not pay for what cannot matter.

use super::{assert_verdict, program};
use crate::support::project::{Project, assert_contains};

fn protocol(name: &str) -> Project {
    let text = |name: &str| {
        std::fs::read_to_string(crate::support::corpus::root().join("protocols").join(name))
            .unwrap()
    };
    Project::new(&[("main.c", &text(name)), ("common.h", &text("common.h"))])
}

#[test]
fn all_searches_on() {
    let project = program(
        "atomic_int x;
        void *set(void *arg) { x = 1; return NULL; }
        void *get(void *arg) {
            if (x) assert(!\"late\");
            assert(!\"early\");
        }
        int main(void) { BOTH(set, get); }",
    );
    let count = |options| {
        assert_verdict(&project, options, "assertion")["findings"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!((count(&[]), count(&["--all"])), (1, 2));
    assert_contains(
        &project.run(&["check", "main.c"]).stdout,
        "--all searches on",
    );
}

#[test]
fn a_bug_among_eight_threads_takes_few_states_and_a_short_schedule() {
    for name in [
        "bakery.c",
        "burns.c",
        "lamport.c",
        "peterson.c",
        "szymanski.c",
    ] {
        for threads in [["-DN=8", "-DUNF=8"], ["-DN=4", "-DUNF=1"]] {
            let report = assert_verdict(&protocol(name), &threads, "assertion");
            assert!(report["states"].as_u64() < Some(1000), "{name}: {report}");
            let steps = report["findings"][0]["schedule"].as_array().unwrap().len();
            assert!(steps < 160, "{name} takes {steps} steps");
        }
    }
}

#[test]
fn the_fenced_protocols_are_safe() {
    for name in ["bakery.c", "burns.c", "peterson.c"] {
        assert_verdict(&protocol(name), &["-DN=3", "--max-states=10000"], "safe");
    }
}

#[test]
fn a_high_view_bound_costs_no_more_states_than_the_plain_search_has() {
    let options = ["-DN=3", "--view-bound=8", "--max-states=10000"];
    assert_verdict(&protocol("peterson.c"), &options, "safe");
}

#[test]
fn identical_threads_cost_a_few_states_each() {
    let code = |judge: &str| {
        program(&format!(
            "pthread_mutex_t m; int n;
            void *add(void *arg) {{ pthread_mutex_lock(&m); n++; pthread_mutex_unlock(&m); return NULL; }}
            int main(void) {{
                pthread_t t[40];
                for (int i = 0; i < 40; i++) pthread_create(&t[i], NULL, add, NULL);
                {judge}
            }}"
        ))
    };
    let all = code("for (int i = 0; i < 40; i++) pthread_join(t[i], NULL); assert(n == 40);");
    assert_verdict(&all, &["--max-states=400"], "safe");
    // One that is joined alone is no longer like the others.
    let last = code(
        "pthread_join(t[39], NULL); pthread_mutex_lock(&m); assert(n > 1); pthread_mutex_unlock(&m);",
    );
    assert_verdict(&last, &["--max-states=5000", "--all"], "assertion");
}

#[test]
fn identical_tasks_cost_few_states() {
    let source = "procedure Main is
        protected Gate is entry Take; procedure Give; private Free : Boolean := True; end Gate;
        protected body Gate is
            entry Take when Free is begin Free := False; end Take;
            procedure Give is begin Free := True; end Give;
        end Gate;
        task type Worker;
        task body Worker is begin for I in 1 .. 2 loop Gate.Take; Gate.Give; end loop; end Worker;
        Workers : array (1 .. 7) of Worker;
    begin null; end Main;";
    let run =
        Project::new(&[("main.adb", source)]).run(&["check", "main.adb", "--max-states=5000"]);
    assert_eq!(run.status, 0, "{run:#?}");
}

#[test]
fn a_variable_of_one_thread_needs_no_history() {
    let code = |other| {
        program(&format!(
            "atomic_int n;
            void *count(void *arg) {{ for (int i = 1; i <= 300; i++) STORE(n, i); return NULL; }}
            void *other(void *arg) {{ {other} return NULL; }}
            int main(void) {{ BOTH(count, other); }}"
        ))
    };
    let alone = "static atomic_int own; for (int i = 0; i < 300; i++) atomic_fetch_add_explicit(&own, 1, memory_order_acq_rel);";
    assert_verdict(&code(alone), &[], "safe");
    assert_verdict(
        &code(&format!("{alone} assert(LOAD(n) != 2);")),
        &["--all"],
        "assertion",
    );
}

#[test]
fn a_thread_hangs_while_another_goes_round() {
    let project = program(
        "atomic_int tick, go;
        void *beat(void *arg) { for (;;) STORE(tick, !LOAD(tick)); }
        void *await(void *arg) { while (LOAD(tick) != 2 && !LOAD(go)) {} STORE(tick, 0); return NULL; }
        int main(void) { pthread_t t; pthread_create(&t, NULL, beat, NULL); pthread_create(&t, NULL, await, NULL); }",
    );
    assert_verdict(&project, &["--max-states=20000"], "hang");
}
