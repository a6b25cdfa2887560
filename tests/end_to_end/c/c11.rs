//! The memory orders as they are written, and data races.

use super::{assert_verdict, check, program};
use crate::support::project::{Project, assert_contains};

fn threads(bodies: &[&str], last: &str) -> Project {
    let mut code = "#define R(x, o) atomic_load_explicit(&x, memory_order_##o)
        #define W(x, v, o) atomic_store_explicit(&x, v, memory_order_##o)
        #define F(o) atomic_thread_fence(memory_order_##o)
        atomic_int x, y, z; int data, a, b, c, d;\n"
        .to_owned();
    for (number, body) in bodies.iter().enumerate() {
        code += &format!("void *t{number}(void *arg) {{ {body} return NULL; }}\n");
    }
    code += "int main(void) { pthread_t t[4];\n";
    for number in 0..bodies.len() {
        code += &format!("pthread_create(&t[{number}], NULL, t{number}, NULL);\n");
    }
    let count = bodies.len();
    program(&format!(
        "{code} for (int i = 0; i < {count}; i++) pthread_join(t[i], NULL); {last} }}"
    ))
}

#[track_caller]
fn assert_is(verdict: &str, bodies: &[&str], last: &str) {
    for options in [&[][..], &["--no-reduction"]] {
        let report = assert_verdict(&threads(bodies, last), options, verdict);
        assert_eq!(report["memory_model"], "c11");
    }
}

#[test]
fn seq_cst_accesses_are_in_one_order() {
    let last = "assert(a || b);";
    assert_is("safe", &["x = 1; a = y;", "y = 1; b = x;"], last);
    assert_is(
        "safe",
        &["x = 1; a = y; W(z, 1, relaxed);", "y = 1; b = x;"],
        last,
    );
    assert_is(
        "assertion",
        &["x = 1; a = y;", "W(y, 1, release); b = x;"],
        last,
    );
    let project = threads(&["x = 1; a = y;", "y = 1; b = x;"], last);
    assert_verdict(&project, &["--memory-model=ra"], "assertion");
}

#[test]
fn a_relaxed_flag_hands_nothing_over_without_both_fences() {
    let reader = "if (R(y, relaxed)) { F(acquire); assert(R(x, relaxed)); }";
    assert_is(
        "assertion",
        &["W(x, 1, relaxed); W(y, 1, relaxed);", reader],
        "",
    );
    assert_is(
        "safe",
        &["W(x, 1, relaxed); F(release); W(y, 1, relaxed);", reader],
        "",
    );
    let reader = "if (R(y, relaxed)) assert(R(x, relaxed));";
    assert_is(
        "assertion",
        &["W(x, 1, relaxed); W(y, 1, release);", reader],
        "",
    );
}

/// Z6.U of the RC11 paper: the order of `seq_cst` accesses need not agree with happens-before.
#[test]
fn a_release_into_a_seq_cst_update_does_not_order_what_came_before() {
    let others = [
        "a = atomic_fetch_add(&y, 1); b = R(y, relaxed);",
        "y = 3; c = x;",
    ];
    let last = "assert(!(a == 1 && b == 3 && c == 0));";
    assert_is(
        "assertion",
        &["x = 1; W(y, 1, release);", others[0], others[1]],
        last,
    );
    assert_is("safe", &["x = 1; y = 1;", others[0], others[1]], last);
}

#[test]
fn seq_cst_accesses_are_ordered_through_other_variables() {
    let bodies = [
        "x = 1; W(y, 1, release);",
        "a = R(y, acquire); b = z;",
        "z = 1; c = x;",
    ];
    assert_is("safe", &bodies, "assert(!(a == 1 && b == 0 && c == 0));");
}

#[test]
fn seq_cst_fences_make_independent_writes_look_alike() {
    let last = "assert(!(a && !b && c && !d));";
    for (fence, verdict) in [("F(seq_cst);", "safe"), ("F(acq_rel);", "assertion")] {
        let first = format!("a = R(x, relaxed); {fence} b = R(y, relaxed);");
        let second = format!("c = R(y, relaxed); {fence} d = R(x, relaxed);");
        assert_is(
            verdict,
            &["W(x, 1, relaxed);", "W(y, 1, relaxed);", &first, &second],
            last,
        );
    }
}

#[test]
fn an_order_may_be_a_variable() {
    for (order, verdict) in [("acquire", "safe"), ("relaxed", "data-race")] {
        let reader =
            format!("int o = memory_order_{order}; if (atomic_load_explicit(&x, o)) a = data;");
        assert_is(verdict, &["data = 1; W(x, 1, release);", &reader], "");
    }
}

#[test]
fn a_race_names_both_accesses() {
    let project = threads(&["data = 1;", "a = data;"], "");
    let report = assert_verdict(&project, &[], "data-race");
    let message = report["findings"][0]["message"].as_str().unwrap();
    assert_contains(message, "t0 writes data");
    assert_contains(message, "t1 reads data");
    let sarif = project.run(&["check", "main.c", "--format=sarif"]).json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "data-race");
    assert_verdict(&project, &["--skip=races"], "safe");
}

#[test]
fn what_is_not_atomic_can_race() {
    for bodies in [
        [
            "*(volatile int *)&data = 1;",
            "while (!*(volatile int *)&data) {}",
        ],
        ["atomic_init(&x, 1);", "a = x;"],
        [
            "a = R(x, relaxed); W(y, 1, relaxed);",
            "if (R(y, relaxed)) atomic_init(&x, 1);",
        ],
        ["atomic_init(&x, 0); x = 1;", "while (!x) {}"],
    ] {
        assert_is("data-race", &bodies, "");
    }
}

#[test]
fn an_allocation_and_a_free_are_writes() {
    let code = |store, load| {
        format!(
            "_Atomic(int *) slot; atomic_int done;
            void *make(void *arg) {{
                int *p = calloc(1, sizeof *p);
                atomic_store_explicit(&slot, p, memory_order_{store});
                if (atomic_load_explicit(&done, memory_order_{load})) free(p);
                return NULL;
            }}
            void *use(void *arg) {{ int *p = LOAD(slot); if (p) {{ assert(*p == 0); STORE(done, 1); }} return NULL; }}
            int main(void) {{ BOTH(make, use); }}"
        )
    };
    assert_verdict(&program(&code("release", "acquire")), &[], "safe");
    assert_verdict(&program(&code("relaxed", "acquire")), &[], "data-race");
    let run = check(&program(&code("release", "relaxed")), &[]);
    assert_contains(&run.stdout, "make frees");
}

#[test]
fn locks_of_every_kind_order_plain_accesses() {
    let project = program(
        "int data, held; pthread_mutex_t m;
        void __VERIFIER_atomic_take(void) { __VERIFIER_assume(!held); held = 1; }
        void __VERIFIER_atomic_give(void) { held = 0; }
        int other;
        void *run(void *arg) {
            __VERIFIER_atomic_take(); data++; __VERIFIER_atomic_give();
            if (!pthread_mutex_trylock(&m)) { other++; pthread_mutex_unlock(&m); }
            return NULL;
        }
        int main(void) { BOTH(run, run); assert(data == 2 && other); }",
    );
    assert_verdict(&project, &[], "safe");
}

#[test]
fn a_claim_does_not_hold_of_a_program_that_races() {
    let project = threads(&["data = 1;", "a = data;"], "");
    assert_verdict(&project, &["--ltl=[] (z == 0)"], "data-race");
    assert_verdict(&project, &["--ltl=[] (z == 0)", "--skip=races"], "safe");
}

#[test]
fn the_model_is_for_c_alone() {
    let project = Project::new(&[("main.adb", "procedure Main is begin null; end Main;")]);
    let run = project.run(&["check", "main.adb", "--memory-model=c11"]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "for C only");
}

#[test]
fn the_schedule_of_a_race_has_both_accesses_and_names_every_thread() {
    let project = program(
        "int data;
        void *reader(void *arg) { return (void *)(long)data; }
        void *idle(void *arg) { return NULL; }
        void *writer(void *arg) { data = 1; return NULL; }
        int main(void) {
            pthread_t t[3];
            pthread_create(&t[0], NULL, reader, NULL);
            pthread_create(&t[1], NULL, idle, NULL);
            pthread_create(&t[2], NULL, writer, NULL);
        }",
    );
    let text = project.run(&["check", "main.c"]).stdout;
    for step in [
        "main starts idle",
        "reader reads 0 from data",
        ". writer writes data",
    ] {
        assert_contains(&text, step);
    }
}
