//! `check`: entries, verdicts and formats.

use serde_json::{Value, json};

use crate::programs::self_calling_cache;
use crate::support::project::{Project, assert_contains};

const ECHO: &str = "-module(echo).
-export([main/0, mute/0]).
main() ->
    Me = self(),
    Peer = spawn(fun() -> receive ping -> Me ! pong end end),
    Peer ! ping,
    receive pong -> {ok, pong} end.
mute() ->
    spawn(fun() -> ok end),
    receive pong -> ok end.
";

fn echo() -> Project {
    Project::new(&[("echo.erl", ECHO)])
}

#[test]
fn a_safe_program_shows_what_it_returns() {
    let run = echo().run(&["check", "."]);
    assert_eq!(run.status, 0);
    assert_contains(&run.stdout, "echo:main/0: safe");
    assert_contains(&run.stdout, "can return {ok, pong}");
}

#[test]
fn a_named_entry_replaces_main() {
    let run = echo().run(&["check", ".", "--entry", "echo:mute"]);
    assert_eq!(run.status, 1);
    assert_contains(&run.stdout, "echo.erl:10");
    assert_contains(&run.stdout, "echo:mute/0: can hang");
}

#[test]
fn an_exhausted_search_is_never_safe() {
    let run = echo().run(&[
        "check",
        ".",
        "--max-states",
        "1",
        "--no-reduction",
        "--format=json",
    ]);
    assert_eq!(run.status, 3);
    assert_eq!(run.json()["verdict"], "incomplete");
    assert_contains(&run.stdout, "--max-states");
}

#[test]
fn json_has_one_line_for_each_program() {
    let project = echo();
    project.write(
        "stuck.erl",
        "-module(stuck).\n-export([main/0]).\nmain() -> echo:mute().\n",
    );
    let run = project.run(&["check", ".", "--format", "json"]);
    let summary = |line| {
        let program: Value = serde_json::from_str(line).unwrap();
        assert!(program["states"].as_u64().unwrap() > 0);
        json!([program["file"], program["verdict"], program["results"]])
    };
    let expected = [
        json!(["echo.erl", "safe", ["{ok, pong}"]]),
        json!(["stuck.erl", "hang", []]),
    ];
    assert_eq!(Vec::from_iter(run.stdout.lines().map(summary)), expected);
    assert_eq!(run.status, 1);
}

#[test]
fn a_missing_entry_is_refused() {
    echo()
        .run(&["check", ".", "--entry", "echo:gone"])
        .assert_refused("echo:gone");
    self_calling_cache()
        .run(&["check", "."])
        .assert_refused("main/0");
}

fn verdict_on(body: &str) -> Value {
    let source = format!(
        "-module(m).\n-export([main/0, spin/0, double/2]).\nmain() -> {body}.\nspin() -> spin().\n\
         double(0, A) -> A;\ndouble(N, A) -> double(N - 1, {{A, A}}).\n"
    );
    let run = Project::new(&[("m.erl", &source)]).run(&["check", ".", "--format", "json"]);
    run.json()["verdict"].clone()
}

#[test]
fn what_was_not_followed_is_never_safe() {
    assert_eq!(verdict_on("double(3, a) == double(3, b)"), "safe");
    for body in [
        "elsewhere:run()",
        "spawn(fun spin/0), receive never -> ok end",
        "double(40, 1) == double(40, 1.0)",
    ] {
        assert_eq!(verdict_on(body), "incomplete", "{body}");
    }
}

#[test]
fn a_call_of_code_without_source_is_listed_as_a_gap() {
    let source = "-module(m).\n-export([main/0]).\nmain() ->\n    vendor:go().\n";
    let run = Project::new(&[("m.erl", source)]).run(&["check", ".", "--list-gaps"]);
    assert_contains(&run.stderr, "m.erl:4: unknown target: This calls code");
}

#[test]
fn a_hang_that_rests_on_an_uncomputed_value_is_not_confirmed() {
    let body = r#"case string:uppercase("a") of "A" -> ok; _ -> receive never -> ok end end"#;
    assert_eq!(verdict_on(body), "safe");
    assert_eq!(verdict_on(&body.replace("upper", "title")), "incomplete");
}

#[test]
fn unscanned_code_does_not_send_the_programs_own_messages() {
    let body = "Me = self(), Peer = spawn(fun() -> receive a -> Me ! b end end), log:note(Peer), \
                receive b -> Peer ! a end";
    assert_eq!(verdict_on(body), "hang");
}

/// The rule of each finding, which must be the same with and without reduction.
fn rules_of_all(file: &str, source: &str, options: &[&str]) -> Vec<Value> {
    let project = Project::new(&[(file, source)]);
    let [reduced, full] = [&[][..], &["--no-reduction"]].map(|more| {
        let report = project
            .run(&[&["check", file, "--all", "--format", "json"], options, more].concat())
            .json();
        let findings = report["findings"].as_array().unwrap().iter();
        Vec::from_iter(findings.map(|finding| finding["rule"].clone()))
    });
    assert_eq!(reduced, full);
    full
}

#[test]
fn a_join_of_a_thread_that_hangs_later_is_no_finding_of_its_own() {
    let source = "#include <pthread.h>
        #include <stdatomic.h>
        atomic_int x;
        int ready;
        pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
        pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
        void *waits(void *unused) {
            pthread_mutex_lock(&m);
            while (!ready) pthread_cond_wait(&wake, &m);
            ready = 0;
            pthread_mutex_unlock(&m);
            return 0;
        }
        void *spins(void *unused) { for (;;) { while (x == 1) {} } }
        int main(void) {
            pthread_t a, b;
            pthread_create(&a, 0, waits, 0);
            pthread_create(&b, 0, spins, 0);
            pthread_join(a, 0);
        }";
    assert_eq!(
        rules_of_all("main.c", source, &["--memory-model", "ra"]),
        ["starvation"]
    );
}

#[test]
fn a_master_frees_no_task_by_taking_away_the_variable_of_a_guard() {
    let source = "procedure Main is
           Y : Integer := 0 with Atomic;
        begin
           declare
              task Server is entry A; entry B; end;
              task First;
              task Second;
              task body Server is begin
                 loop select accept A; or when Y = 0 => accept B; or delay 0.1; end select; end loop;
              end;
              task body First is begin select Server.A; else Y := 1; end select; end;
              task body Second is begin while Y = 1 loop Server.B; end loop; end;
           begin null; end;
        end;";
    assert_eq!(rules_of_all("main.adb", source, &[]), ["starvation"]);
}

#[test]
fn a_thread_that_writes_for_ever_does_not_hide_its_own_join() {
    let source = "#include <pthread.h>
        #include <stdatomic.h>
        atomic_int y;
        pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
        void *once(void *unused) { pthread_mutex_lock(&m); y = 0; pthread_mutex_unlock(&m); return 0; }
        void *always(void *unused) { for (;;) y = 0; }
        int main(void) {
            pthread_t a, b;
            pthread_create(&a, 0, once, 0);
            pthread_create(&b, 0, always, 0);
            pthread_join(a, 0);
            pthread_join(b, 0);
        }";
    assert_eq!(
        rules_of_all("main.c", source, &["--memory-model", "ra"]),
        ["starvation"]
    );
}
