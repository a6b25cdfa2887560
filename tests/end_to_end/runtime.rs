//! The models of OTP: what they lack is never taken to be harmless, and what a program does not use
//! costs nothing.

use crate::programs::{NOTHING, server};
use crate::support::corpus::{assert_all, cases};
use crate::support::project::{Project, assert_contains};

fn program(body: &str) -> Project {
    let source = format!("-module(m).\n-export([main/0]).\nmain() -> {body}.\n");
    Project::new(&[("m.erl", &source)])
}

fn verdict(project: &Project) -> String {
    let run = project.run(&["check", ".", "--format", "json"]);
    run.json()["verdict"].as_str().unwrap().to_owned()
}

fn standing(project: &Project, file: &str) -> String {
    let table = project.run(&["--list-modules"]).stderr;
    let row = table.lines().find_map(|line| line.strip_prefix(file));
    row.unwrap().trim().to_owned()
}

#[test]
fn check_finds_each_defect_of_the_runtime_programs_and_no_other() {
    let mut cases = cases();
    cases.retain(|case| case.folder.parent().unwrap().ends_with("erlang-runtime"));
    assert_all(&cases, |case| {
        let verdict = verdict(&case.project());
        let is_right = (verdict == "hang") == case.expected.rule.is_some();
        is_right.then_some(()).ok_or(verdict)
    });
}

/// On each line code that fails on OTP 25, and code like it that does not.
const FAILING_CALLS: &str = include_str!("../fixtures/failing-calls.tsv");

#[test]
fn a_call_that_must_fail_ends_its_process() {
    let verdict_on = |code| {
        let worker = format!("spawn(fun() -> {code}, Me ! done end)");
        verdict(&program(&format!(
            "Me = self(), {worker}, receive done -> ok end"
        )))
    };
    for line in FAILING_CALLS.lines() {
        let (failing, passing) = line.split_once('\t').unwrap();
        assert_eq!(
            [failing, passing].map(verdict_on),
            ["hang", "safe"],
            "{line}"
        );
    }
}

#[test]
fn what_no_model_covers_is_neither_safe_nor_verified() {
    for call in [
        "erlang:suspend_process(spawn(fun() -> ok end))",
        "sys:a_function_of_a_later_release(self())",
        "process_flag(max_heap_size, 100)",
        "list_to_existing_atom(\"somewhere\")",
        "base64:decode(\"?\")",
        "json:decode(<<\"1\">>, ok, #{integer => fun(_) -> receive never -> 1 end end})",
        "dets:select(table, [], 1)",
    ] {
        let project = program(call);
        assert_eq!(verdict(&project), "incomplete", "{call}");
        assert_contains(&standing(&project, "m.erl"), "open");
    }
}

#[test]
fn a_hang_that_rests_on_a_result_that_is_not_computed_is_undecided() {
    for test in [
        "string:titlecase(\"a\") =:= \"A\"",
        "digraph:vertex(digraph:new(), a) =:= false",
        "process_info(self(), message_queue_len) =:= {message_queue_len, 0}",
    ] {
        let project = program(&format!("({test}) orelse receive never -> ok end"));
        assert_eq!(verdict(&project), "incomplete", "{test}");
        let results = project.results(&[]);
        assert!(matches!(&results[..], [only] if only.undecided), "{test}");
    }
}

#[test]
fn a_call_of_a_suspended_server_hangs_and_its_shutdown_does_not() {
    let source = |last: &str| {
        format!(
            "-module(m).
             -export([main/0, init/1, handle_call/3]).
             main() -> {{ok, Sup}} = supervisor:start_link(m, sup), sys:suspend(kid), {last}.
             init(sup) ->
                 Start = {{gen_server, start_link, [{{local, kid}}, m, kid, []]}},
                 {{ok, {{#{{}}, [#{{id => kid, shutdown => infinity, start => Start}}]}}}};
             init(kid) -> process_flag(trap_exit, true), {{ok, []}}.
             handle_call(ping, _, State) -> {{reply, pong, State}}."
        )
    };
    let verdict_on = |last| verdict(&Project::new(&[("m.erl", &source(last))]));
    assert_eq!(verdict_on("gen_server:call(kid, ping, infinity)"), "hang");
    assert_eq!(verdict_on("supervisor:terminate_child(Sup, kid)"), "safe");
}

#[test]
fn transactions_wait_for_locks_but_not_for_opposite_orders() {
    let verdict_on = |body| {
        let start = "Me = self(), mnesia:start(), mnesia:create_table(t, []), ";
        verdict(&program(&format!("{start}{body}")))
    };
    let nested = "mnesia:transaction(fun() -> mnesia:write_lock_table(t),
        spawn(fun() -> Me ! mnesia:transaction(fun() -> mnesia:read(t, 1) end) end),
        receive _ -> ok end end)";
    assert_eq!(verdict_on(nested), "hang");
    let opposite = "Write = fun(Keys) -> [mnesia:write({t, Key, x}) || Key <- Keys] end,
        [spawn(fun() -> Me ! mnesia:transaction(Write, [Keys]) end) || Keys <- [[1, 2], [2, 1]]],
        [receive {atomic, _} -> ok end || _ <- [1, 2]]";
    assert_eq!(verdict_on(opposite), "safe");
}

const LOGGING: &str = "logger:error(\"x\"), io:format(\"x\"), io:format(State, \"x\", [])";

#[test]
fn logging_and_printing_add_nothing_to_a_program_without_hooks() {
    let size = |work| {
        let project = Project::new(&[("a.erl", &server("a", work))]);
        project.run(&["--stats", "--list-gaps"]).stderr
    };
    assert_eq!(size(LOGGING), size("ok"));
}

#[test]
fn a_scan_follows_a_log_handler_of_the_project() {
    let project = Project::new(&[("a.erl", &server("a", LOGGING))]);
    assert_eq!(project.findings(&[]), NOTHING);
    let with_handler = server("a", LOGGING)
        .replace("\n\n", "\n-export([log/2]).\n")
        .replace("init([]) ->", "init([]) -> logger:add_handler(h, a, #{}),");
    project.write("a.erl", with_handler + "log(_, _) -> ask().\n");
    let found = project.findings(&[]);
    assert!(
        matches!(&found[..], [only] if only.starts_with("self-call")),
        "{found:?}"
    );
}

#[test]
fn a_timeout_is_on_a_cycle_that_only_some_releases_or_a_device_close() {
    for work in [
        "-if(?OTP_RELEASE >= 28).\nwork() -> front:ask().\n-else.\nwork() -> ok.\n-endif.\n",
        "work() -> io:format(front, \"all well~n\", []).\n",
    ] {
        let project = Project::new(&[
            (
                "front.erl",
                &server("front", "gen_server:call(back, ask, 500)"),
            ),
            ("back.erl", &(server("back", "work()") + work)),
        ]);
        let advice = project.run(&["timeouts", "--format", "json"]).json();
        let waits = advice["timeouts"].as_array().unwrap().iter();
        let own = waits.filter(|wait| wait["file"] == "front.erl" && wait["line"] == 8);
        let verdicts = Vec::from_iter(own.map(|value| &value["verdict"]));
        assert_eq!(verdicts, ["on-cycle"], "{advice:#}");
    }
}

#[test]
fn a_key_that_otp_compares_by_value_is_not_matched_exactly() {
    let verdict_on = |found: &str| {
        verdict(&program(&format!(
            "({found}) andalso receive never -> ok end"
        )))
    };
    for (found, expected) in [
        ("lists:keymember(KEY, 1, [{1}])", "hang"),
        ("lists:keydelete(KEY, 1, [{1}]) =:= []", "hang"),
        ("orddict:is_key(KEY, [{1, a}])", "hang"),
        (
            "orddict:merge(fun(_, A, _) -> A end, [{1, a}], [{KEY, b}]) =:= [{1, a}]",
            "incomplete",
        ),
        (
            "begin T = ets:new(t, [ordered_set]), ets:insert(T, [{1}, {3}]), ets:prev(T, KEY) =/= 1 end",
            "hang",
        ),
        ("lists:usort(fun erlang:'=<'/2, [1, KEY]) =:= [1]", "hang"),
        ("length(lists:usort([1, KEY])) =:= 1", "incomplete"),
        ("ordsets:is_element({KEY}, [{1}])", "incomplete"),
        (
            "gb_sets:is_member(1, gb_sets:from_list([KEY]))",
            "incomplete",
        ),
        (
            "gb_trees:lookup(KEY, gb_trees:from_orddict([{1, a}])) =/= none",
            "incomplete",
        ),
        (
            "begin T = ets:new(t, [ordered_set]), ets:insert(T, {1}), ets:member(T, KEY) end",
            "incomplete",
        ),
        (
            "begin T = ets:new(t, [set]), ets:insert(T, {1}), ets:member(T, KEY) end",
            "safe",
        ),
    ] {
        let verdicts = ["1.0", "1.5"].map(|key| verdict_on(&found.replace("KEY", key)));
        assert_eq!(verdicts, [expected, "safe"], "{found}");
    }
}

#[test]
fn the_neighbours_of_a_missing_key_and_the_repeats_of_a_strict_order_are_those_of_otp() {
    for holds in [
        "T = ets:new(t, [ordered_set]), ets:insert(T, [{1}, {3}]), {3, 1} = {ets:next(T, 2), ets:prev(T, 2)}",
        "[1, 1, 2] = lists:usort(fun(A, B) -> A < B end, [1, 1, 2])",
        "mnesia:start(), mnesia:create_table(t, []), \
         {atomic, []} = mnesia:transaction(fun() -> mnesia:write({t, 1, a}), mnesia:read(t, 1.0) end)",
    ] {
        let project = program(&format!("{holds}, receive never -> ok end"));
        assert_eq!(verdict(&project), "hang", "{holds}");
    }
}

#[test]
fn a_closed_program_that_reads_its_ancestors_is_not_safe() {
    assert_eq!(verdict(&program("get('$ancestors')")), "incomplete");
    assert_eq!(verdict(&program("get(ancestors)")), "safe");
}

#[test]
fn a_module_whose_wait_no_search_gets_to_is_not_verified() {
    let standing_after = |pings: u32| {
        let start = format!("init([]) -> pings({pings}), is_atom(1) andalso ask(),");
        let text = server("a", "ok").replace("init([]) ->", &start)
            + "pings(0) -> ok;
pings(N) -> Me = self(), spawn(fun() -> Me ! pong end), receive pong -> pings(N - 1) end.\n";
        standing(&Project::new(&[("a.erl", &text)]), "a.erl")
    };
    assert_contains(&standing_after(1), "verified");
    assert_contains(&standing_after(1000), "open");
}
