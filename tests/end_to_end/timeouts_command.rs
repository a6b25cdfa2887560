//! `timeouts`.

use serde_json::Value;

use crate::programs::{oddly_named_cache, self_calling_cache, server, shop};

use crate::support::project::{Project, assert_contains};

/// Servers, each with what it does for a call of `ask/0`.
fn servers(all: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    for (name, work) in all {
        project.write(format!("{name}.erl"), server(name, work));
    }
    project
}

fn advice(project: &Project) -> Value {
    project.run(&["timeouts", "--format", "json"]).json()
}

fn place(own: &Value) -> String {
    format!("{}:{}", own["file"].as_str().unwrap(), own["line"])
}

fn places(all: &Value) -> Vec<String> {
    all.as_array().unwrap().iter().map(place).collect()
}

#[track_caller]
fn verdict(project: &Project, at: &str) -> String {
    let advice = advice(project);
    let mut all = advice["timeouts"].as_array().unwrap().iter();
    let own = all.find(|value| place(value) == at);
    own.unwrap_or_else(|| panic!("{advice:#}"))["verdict"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn calls_in_one_direction_guard_no_cycle() {
    let project = servers(&[("a", "b:ask()"), ("b", "ok")]);
    assert_eq!(
        ["a.erl:6", "b.erl:6"].map(|at| verdict(&project, at)),
        ["no-cycle"; 2]
    );
    let run = project.run(&["timeouts"]);
    assert_eq!(run.status, 0);
    assert_contains(&run.stdout, "No known cycle needs a timeout");
    assert_contains(&run.stdout, "guard no cycle (2):\n  a.erl:6: ask() ->");
    assert_contains(
        &run.stdout.replace('\n', " "),
        "may also guard against crashes, lost nodes",
    );
}

#[test]
fn a_cycle_needs_one_of_its_timeouts() {
    let project = shop();
    let verdicts = ["src/billing.erl:5", "src/orders.erl:6", "src/orders.erl:5"]
        .map(|at| verdict(&project, at));
    assert_eq!(verdicts, ["on-cycle", "on-cycle", "behind-cycle"]);
    let advice = advice(&project);
    assert_eq!(places(&advice["fewest"]["waits"]), ["src/billing.erl:5"]);
    assert_eq!(advice["fewest"]["waits"][0]["timeout"], true);
    assert!(places(&advice["missing"]["waits"]).is_empty());
}

/// Two cycles, `hub a c` and `hub a d`, share the wait of `hub`.
fn two_cycles(timeout: &str) -> Project {
    let call = |name, timeout| format!("gen_server:call({name}, ask, {timeout})");
    let both = format!("{},\n{}", call("c", "infinity"), call("d", "infinity"));
    let back = call("hub", timeout);
    servers(&[
        ("hub", &call("a", "infinity")),
        ("a", &both),
        ("c", &back),
        ("d", &back),
    ])
}

#[test]
fn one_wait_that_two_cycles_share_is_enough() {
    let project = two_cycles("infinity");
    let advice = advice(&project);
    assert_eq!(places(&advice["fewest"]["waits"]), ["hub.erl:8"]);
    assert_eq!(
        (&advice["missing"], &advice["fewest"]["at_least"]),
        (&advice["fewest"], &1.into())
    );

    let has_deadlock = || {
        project
            .findings(&[])
            .iter()
            .any(|finding| finding.starts_with("deadlock"))
    };
    assert!(has_deadlock());
    project.write("hub.erl", server("hub", "gen_server:call(a, ask, 100)"));
    assert!(!has_deadlock());
}

#[test]
fn nothing_is_missing_where_the_present_timeouts_do() {
    let project = two_cycles("100");
    assert!(places(&advice(&project)["missing"]["waits"]).is_empty());
    assert_contains(&project.run(&["timeouts"]).stdout, "none has to be added");
}

#[test]
fn no_timeout_is_advised_for_a_self_call() {
    let advice = advice(&self_calling_cache());
    assert!(places(&advice["fewest"]["waits"]).is_empty());
    assert_eq!(places(&advice["unbreakable"]), ["src/cache.erl:12"]);
}

#[test]
fn whatever_could_hide_the_way_back_keeps_a_timeout() {
    let hidden = [
        "unscanned:run()",
        "?UNDEFINED",
        "(persistent_term:get(hook))()",
        "(persistent_term:get(module)):run()",
        "apply(persistent_term:get(module), run, [])",
        "lists:foreach(persistent_term:get(hook), [1])",
        "lists:foreach(fun unscanned:run/1, [1])",
        "gen_server:call(persistent_term:get(peer), other, infinity)",
        "gen_server:call(unscanned, other, infinity)",
        "gen_server:call({a, 'other@host'}, ask, infinity)",
        "rpc:call(persistent_term:get(node), a, ask, [])",
        "receive go -> ok end",
        "S = self(), spawn(fun() -> S ! {done, unscanned:run()} end), receive {done, _} -> ok end",
        "broken:run()",
        "timer:tc(persistent_term:get(hook))",
        "maps:map(persistent_term:get(hook), #{a => 1})",
        "re:replace(\"a\", \"a\", fun(_, _) -> a:ask() end)",
        "(fun W() -> ets:member(done, a) orelse (timer:sleep(5) =:= ok andalso W()) end)()",
    ];
    for work in hidden {
        let project = servers(&[("a", "b:ask()"), ("b", "c:ask()"), ("c", work)]);
        project.write(
            "broken.erl",
            "-module(broken).\n-export([run/0]).\nrun() -> a:ask(, .\n",
        );
        let verdict = verdict(&project, "b.erl:6");
        assert_ne!(verdict, "no-cycle", "{work}");
    }
}

#[test]
fn a_clause_that_no_known_message_selects_keeps_a_timeout() {
    let project = servers(&[("a", "b:ask()")]);
    let idle = "handle_cast(_, State) ->";
    project.write(
        "b.erl",
        server("b", "ok").replace(idle, "handle_cast(poke, State) -> a:ask(),"),
    );
    assert_eq!(verdict(&project, "b.erl:6"), "unknown");
}

#[test]
fn a_cycle_is_seen_through_helpers_funs_and_apply() {
    let ways = [
        "apply(a, ask, [])",
        "lists:map(fun(_) -> a:ask() end, [1])",
        "S = self(), spawn(fun() -> S ! {done, a:ask()} end), receive {done, _} -> ok end",
        "{_, R} = spawn_monitor(fun() -> a:ask() end), receive {'DOWN', R, _, _, _} -> ok end",
        "S = self(), spawn(fun() -> S ! {done, a:ask()} end), receive {done, _} -> ok after 9000 -> ok end",
        "sys:get_state(a)",
        "gen_server:stop(a)",
    ];
    for work in ways {
        let project = servers(&[("a", "b:ask()"), ("b", work)]);
        assert_eq!(verdict(&project, "b.erl:6"), "on-cycle", "{work}");
    }
}

#[test]
fn work_that_waits_for_nobody_does_not_keep_a_timeout() {
    let harmless = [
        "gen_server:cast(a, note)",
        "spawn(fun() -> a:ask() end)",
        "spawn(fun() -> unscanned:run() end)",
        "lists:sort([2, 1])",
        "F = fun(N) -> N end, lists:map(F, [1])",
        "io:format(\"~p\", [maps:fold(fun(_, V, A) -> V + A end, 0, #{})])",
    ];
    for work in harmless {
        let project = servers(&[("a", "b:ask()"), ("b", work), ("apart", "unscanned:run()")]);
        assert_eq!(verdict(&project, "b.erl:6"), "no-cycle", "{work}");
    }
}

#[test]
fn an_answer_that_is_put_off_keeps_a_timeout() {
    let gate = "-module(gate).
-behaviour(gen_server).
-export([start_link/0, pass/0, open/0, init/1, handle_call/3, handle_cast/2]).
start_link() -> gen_server:start_link({local, gate}, gate, [], []).
pass() -> gen_server:call(gate, pass).
open() -> gen_server:cast(gate, open).
init([]) -> {ok, []}.
handle_call(pass, From, Waiting) -> {noreply, [From | Waiting]}.
handle_cast(open, Waiting) -> [gen_server:reply(F, ok) || F <- Waiting], {noreply, []}.
";
    let project = servers(&[("a", "gate:pass(), gate:open()")]);
    project.write("gate.erl", gate);
    assert_ne!(verdict(&project, "gate.erl:5"), "no-cycle");
    let alone = Project::new(&[("gate.erl", gate)]);
    assert_eq!(verdict(&alone, "gate.erl:5"), "late-answer");
}

fn plain_server(answer: &str, expiry: &str) -> Project {
    let text = format!(
        "-module(echo).
-export([start/0, ask/0]).
start() -> register(echo, spawn(fun loop/0)).
loop() -> receive {{ask, From}} -> {answer}, loop() end.
ask() -> echo ! {{ask, self()}}, receive {{answer, A}} -> A after 1000 -> {expiry} end.
"
    );
    Project::new(&[("echo.erl", &text)])
}

#[test]
fn a_receive_is_cleared_only_if_the_answer_always_comes_and_expiry_is_a_failure() {
    let (always, sometimes) = (
        "From ! {answer, 1}",
        "rand:uniform(2) > 1 andalso (From ! {answer, 1})",
    );
    let cases = [
        (always, "exit(timeout)"),
        (sometimes, "exit(timeout)"),
        (always, "default"),
    ];
    let verdicts =
        cases.map(|(answer, expiry)| verdict(&plain_server(answer, expiry), "echo.erl:5"));
    assert_eq!(verdicts, ["no-cycle", "unknown", "normal-work"]);
}

fn ada(before_accept: &str) -> Project {
    let text = format!(
        "procedure Main is
   task A is entry Ping; end A;
   task B is entry Ask; end B;
   task body A is begin
      select B.Ask; or delay 1.0; raise Program_Error; end select;
      select accept Ping; or terminate; end select;
   end A;
   task body B is begin {before_accept} accept Ask; end B;
begin null; end Main;
"
    );
    Project::new(&[("main.adb", &text)])
}

#[test]
fn in_ada_only_a_complete_search_clears_a_timeout() {
    assert_eq!(verdict(&ada(""), "main.adb:5"), "no-cycle");
    assert!(places(&advice(&ada(""))["fewest"]["waits"]).is_empty());
    assert_eq!(verdict(&ada("A.Ping;"), "main.adb:5"), "on-cycle");
    let project = ada("Missing.Run;");
    let text = std::fs::read_to_string(project.path().join("main.adb")).unwrap();
    project.write("main.adb", format!("with Missing; {text}"));
    assert_ne!(verdict(&project, "main.adb:5"), "no-cycle");
}

#[cfg(unix)]
#[test]
fn odd_names_stay_text() {
    let run = oddly_named_cache().run(&["timeouts"]);
    assert_contains(&run.stdout, "<script>");
    assert!(!run.stdout.contains('\x1b') && !run.stdout.contains("\n::"));
}

#[test]
fn the_manual_names_every_key_of_json() {
    let run = shop().run(&["timeouts", "--format", "json"]);
    run.assert_keys_in(
        &[
            include_str!("../../docs/timeouts.md"),
            include_str!("../../docs/formats.md"),
        ]
        .concat(),
    );
}

#[test]
fn no_timeout_is_asked_of_a_function_that_takes_none() {
    let supervisor =
        "-module(sup).\n-behaviour(supervisor).\n-export([start_link/0, init/1, add/0]).
start_link() -> supervisor:start_link({local, sup}, sup, []).
init([]) -> {ok, {#{}, []}}.
add() -> supervisor:start_child(sup, #{id => x, start => {z, join, []}}).
";
    let joiner =
        "-module(z).\n-export([join/0]).\njoin() -> gen_server:call(a, ask, infinity), ignore.\n";
    let project = servers(&[("a", "sup:add()")]);
    project.write("sup.erl", supervisor);
    project.write("z.erl", joiner);
    assert_eq!(places(&advice(&project)["missing"]["waits"]), ["z.erl:3"]);
    assert!(project.run(&["timeouts"]).stdout.ends_with('\n'));
}

#[test]
fn a_fun_that_is_handed_down_counts_as_what_it_does() {
    let verdict = |fun: &str| {
        let project = servers(&[("a", "b:ask()"), ("b", &format!("helper:each({fun})"))]);
        let helper = "-module(helper).\n-export([each/1]).\neach(F) -> [once(F, N) || N <- [1, 2]].\nonce(G, N) -> apply(G, [N]).\n";
        project.write("helper.erl", helper);
        verdict(&project, "b.erl:6")
    };
    let funs = [
        "fun(N) -> inet:setopts(N, []) end",
        "fun(_) -> a:ask() end",
        "persistent_term:get(hook)",
        "fun(N) -> (persistent_term:get(N))() end",
        "fun(N) -> gen_tcp:recv(N, 0) end",
    ];
    assert_eq!(
        funs.map(verdict),
        ["no-cycle", "on-cycle", "unknown", "unknown", "unknown"]
    );
}

#[test]
fn a_timeout_that_cannot_break_its_cycle_is_listed_once() {
    let text = self_calling_cache().run(&["timeouts"]).stdout;
    assert_contains(&text, "that no timeout can break (1)");
    assert_contains(&text, "It is on the cycle of finding 1");
    assert_eq!(text.matches("cache.erl:12").count(), 1, "{text}");
}
