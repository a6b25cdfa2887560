//! Macros that stand for pieces of syntax, and what a missing header leaves undefined.

use crate::support::project::Project;

fn project(definitions: &str, init: &str, clause: &str) -> Project {
    let text = format!(
        "-module(own).
-behaviour(gen_server).
-export([start_link/0, ping/0, poke/0, init/1, handle_call/3, handle_cast/2]).
{definitions}
start_link() -> gen_server:start_link({{local, own}}, own, [], []).
ping() -> gen_server:call(own, ping).
poke() -> gen_server:cast(own, poke).
init([]) -> {{ok, {init}}}.
handle_call(ping, _, S) -> {{reply, pong, S}}.
{clause}
"
    );
    Project::new(&[("own.erl", &text)])
}

#[test]
fn a_macro_can_name_a_record() {
    let definitions = "-record(state, {mode}).\n-define(STATE, #state).";
    let clause = "handle_cast(poke, S = ?STATE{}) -> S?STATE.mode =:= loud andalso ping(), \
                  {noreply, S?STATE{mode = quiet}}.";
    let loud = project(definitions, "?STATE{mode = loud}", clause);
    assert_eq!(loud.findings(&[]), ["self-call own.erl:11"]);
    let run = loud.run(&["--list-gaps"]);
    assert!(!run.stderr.contains("syntax"), "{run:#?}");
    let quiet = project(definitions, "?STATE{mode = quiet}", clause);
    assert_eq!(quiet.findings(&[]), [""; 0]);
}

#[test]
fn a_missing_record_or_macro_keeps_its_clause() {
    let clause =
        "handle_cast(poke, S = #state{size = ?LIMIT}) -> ping(), {noreply, S#state{size = 0}}.";
    let project = project("-include(\"gone.hrl\").", "#state{size = ?LIMIT}", clause);
    assert_eq!(project.findings(&[]), ["self-call own.erl:10"]);
}

#[test]
fn a_field_of_such_a_record_can_end_a_clause() {
    let definitions = "-record(state, {mode}).\n-define(STATE, #state).";
    let clause = "handle_cast(poke, S) -> mode(S) =:= loud andalso ping(), {noreply, S}.\n\
                  mode(S) -> S?STATE.mode.\n\n%% A remark.";
    for (mode, count) in [("loud", 1), ("quiet", 0)] {
        let project = project(definitions, &format!("?STATE{{mode = {mode}}}"), clause);
        assert_eq!(project.findings(&[]).len(), count, "{mode}");
        let run = project.run(&["--list-gaps"]);
        assert!(!run.stderr.contains("syntax"), "{run:#?}");
    }
}

#[test]
fn an_export_can_come_from_a_macro_or_lack_its_parentheses() {
    let clause = "handle_cast(nudge, S) -> ping(), {noreply, S};\n\
                  handle_cast(poke, S) -> {noreply, S}.\n\
                  nudge() -> gen_server:cast(own, nudge).";
    let by_macro = "-define(OFFER(Name), -export([Name/0])). ?OFFER(nudge).";
    for export in [by_macro, "-export[nudge/0]."] {
        let project = project(export, "idle", clause);
        assert_eq!(project.findings(&[]), ["self-call own.erl:10"], "{export}");
        let run = project.run(&["--list-gaps"]);
        assert!(!run.stderr.contains("syntax"), "{run:#?}");
    }
}

#[test]
fn a_wait_for_a_missing_record_is_not_refuted() {
    let text = "-module(own).\n-export([main/0]).\n-include(\"gone.hrl\").
main() -> Me = self(), spawn(fun() -> Me ! #job{from = 1} end), receive #job{key = 2} -> ok end.\n";
    let run = Project::new(&[("own.erl", text)]).run(&[]);
    assert!(run.stderr.contains(" 0 refuted"), "{run:#?}");
}

#[test]
fn arguments_that_double_with_each_expansion_are_refused() {
    let definitions = "-define(CLAUSE, a -> ok;).\n-define(TWICE(X), ?TWICE({X, X})).";
    let clause = "handle_cast(_, _) -> case a of ?CLAUSE _ -> ?TWICE(1) end.";
    let run = project(definitions, "idle", clause).run(&[]);
    assert!(
        run.stderr.contains("is defined in terms of itself"),
        "{run:#?}"
    );
}
