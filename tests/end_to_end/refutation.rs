//! A static argument refutes a wait only where all that it assumes holds.

use crate::programs::{NOTHING, server};
use crate::support::project::{Project, assert_contains};
use crate::witnesses::add_crowd;

/// Its client waits on line 6 with no timeout. No plain search of it can make up for a wrong argument.
fn store(work: &str, helpers: &str) -> Project {
    let text = server("store", work).replace("call(store, ask)", "call(store, ask, infinity)");
    let project = Project::new(&[("store.erl", &(text + helpers))]);
    add_crowd(&project, "store:ask()");
    project
}

fn dismissals(project: &Project) -> String {
    project.run(&["--list-dismissed"]).stderr
}

#[test]
fn a_request_that_every_path_answers_is_refuted_with_that_reason() {
    let dismissals = dismissals(&store("ok", ""));
    assert_contains(
        &dismissals,
        "store.erl:6: refuted: Each handler that the request selects answers",
    );
    assert_contains(
        &dismissals,
        "store.erl:5: refuted: The start is acknowledged",
    );
}

#[test]
fn a_handler_that_may_never_get_to_its_answer_refutes_nothing() {
    let handlers = [
        ("timer:sleep(infinity)", ""),
        (
            "poll()",
            "poll() -> ets:lookup(flags, go) =:= [] andalso poll().\n",
        ),
        (
            "leave()",
            "leave() -> rand:uniform(9) =:= 1 andalso throw({noreply, 0}).\n",
        ),
        ("receive _ -> ok after 0 -> ok end", ""),
        ("library_without_source:run()", ""),
        ("receive go -> ok end", ""),
    ];
    for (work, helpers) in handlers {
        let dismissals = dismissals(&store(work, helpers));
        assert!(
            !dismissals.contains("store.erl:6: refuted"),
            "{work}: {dismissals}"
        );
    }
}

#[test]
fn an_answer_that_needs_an_unrefuted_wait_is_not_refuted() {
    let project = store("other:ask()", "");
    let other = server("other", "timer:sleep(rand:uniform(9))");
    project.write(
        "other.erl",
        other.replace("call(other, ask)", "call(other, ask, infinity)"),
    );
    assert_contains(&dismissals(&project), "unless the other side hangs");
    assert!(!dismissals(&project).contains("store.erl:6: refuted"));
}

#[test]
fn a_start_whose_callback_enters_a_loop_itself_is_not_acknowledged() {
    let init = "init([]) -> rand:uniform(2) =:= 1 andalso gen_server:enter_loop(store, [], 0),";
    let project = store("ok", "");
    project.write(
        "store.erl",
        server("store", "ok").replace("init([]) ->", init),
    );
    assert_eq!(project.findings(&[]), ["starvation store.erl:5"]);
}

#[test]
fn a_local_and_a_global_name_are_two_processes() {
    let with_names = |text: &str, start: &str, name: &str, other: &str| {
        server(text, &format!("{other}:ask()"))
            .replace(&format!("{{local, {text}}}"), start)
            .replace(&format!("call({text},"), &format!("call({name},"))
    };
    let project = Project::new(&[
        (
            "near.erl",
            &with_names("near", "{local, same}", "same", "far"),
        ),
        (
            "far.erl",
            &with_names("far", "{global, same}", "{global, same}", "near"),
        ),
    ]);
    add_crowd(&project, "near:ask()");
    assert_eq!(project.findings(&[]), ["timeout-deadlock far.erl:8"]);
}

#[test]
fn a_crash_that_the_skeleton_leaves_out_is_not_refuted() {
    let text = "-module(job).
-export([run/1]).
run(_) ->
    Caller = self(),
    spawn(fun() -> check(bad), Caller ! done end),
    receive done -> ok end.
check(good) -> ok.
";
    assert_eq!(
        Project::new(&[("job.erl", text)]).findings(&[]),
        ["starvation job.erl:6"]
    );
}

#[test]
fn siblings_that_wait_for_each_other_only_while_they_start_are_refuted() {
    let child = |word: &str, other: &str| {
        let text =
            server(word, "ok").replace("init([]) ->", &format!("init([]) -> catch {other}:ask(),"));
        let text = text.replace("start_link/0, ", "");
        text.replace(
            &format!("start_link() -> gen_server:start_link({{local, {word}}}, {word}, [], [])."),
            "",
        )
    };
    let starts = ["first", "second"]
        .map(|text| format!("gen_server:start_link({{local, {text}}}, {text}, [], []),"));
    let top =
        server("top", "ok").replace("init([]) ->", &format!("init([]) -> {}", starts.concat()));
    let project = Project::new(&[
        ("first.erl", &child("first", "second")),
        ("second.erl", &child("second", "first")),
        ("top.erl", &top),
    ]);
    assert_eq!(project.findings(&[]), NOTHING);
    assert_contains(
        &dismissals(&project),
        "refuted: The processes are started one after the other",
    );
}
