//! A server that drops a request waits for nobody, so its caller is on no cycle.

use crate::modular::server;
use crate::support::project::Project;

fn findings(timeout: &str) -> Vec<String> {
    let front = server("front", &[]).replace("-> {reply, pong,", "-> {reply, back:ping(),");
    let sometimes = "case rand:uniform(2) of 1 -> {reply, pong, State}; 2 -> {noreply, State} end";
    let back = server("back", &[]).replace("{reply, pong, State}", sometimes);
    let [front, back] = [front, back].map(|text| text.replace("infinity", timeout));
    let results = Project::new(&[("front.erl", &front), ("back.erl", &back)]).results(&[]);
    results.into_iter().map(|reported| reported.rule).collect()
}

#[test]
fn without_a_timeout_the_caller_starves() {
    assert_eq!(findings("infinity"), ["starvation"]);
}

#[test]
fn with_a_timeout_the_call_is_unanswered() {
    assert_eq!(findings("5000"), ["unanswered-call"]);
}

#[test]
fn a_catch_all_clause_that_no_request_selects_is_no_finding() {
    let catch_all = "{reply, pong, State};\nhandle_call(_, _, State) -> {noreply, State}.";
    for timeout in ["5000", "infinity"] {
        let text = server("back", &[]).replace("{reply, pong, State}.", catch_all);
        let project = Project::new(&[("back.erl", &text.replace("infinity", timeout))]);
        assert_eq!(project.findings(&[]), [""; 0]);
    }
}

#[test]
fn a_hang_in_a_catch_all_clause_is_not_refuted() {
    let clauses = "handle_call({ping, N}, _, State) when N > 0 -> {reply, pong, State};\n\
                   handle_call(_, _, State) -> {noreply, State}.";
    let text = server("back", &[])
        .replace(
            "handle_call(ping, _, State) -> {reply, pong, State}.",
            clauses,
        )
        .replace("ping/0", "ping/1")
        .replace(
            "ping() -> gen_server:call(?MODULE, ping,",
            "ping(N) -> gen_server:call(?MODULE, {ping, N},",
        );
    let run = Project::new(&[("back.erl", &text)]).run(&["--list-dismissed"]);
    assert!(
        run.stderr.contains("back.erl:5: not found within bounds"),
        "{run:#?}"
    );
}

#[test]
fn callers_that_queue_for_a_port_are_all_answered() {
    let text = "-module(front).
-behaviour(gen_server).
-export([start_link/0, ask/1, init/1, handle_call/3, handle_info/2]).
start_link() -> gen_server:start_link({local, front}, front, [], []).
ask(Data) -> gen_server:call(front, {ask, Data}, infinity).
init([]) -> {ok, {open_port({spawn, \"cat\"}, [binary]), queue:new()}}.
handle_call({ask, Data}, From, {Port, Queue}) ->
    port_command(Port, Data),
    {noreply, {Port, queue:in(From, Queue)}}.
handle_info({Port, {data, Answer}}, {Port, Queue}) ->
    {{value, From}, Rest} = queue:out(Queue),
    gen_server:reply(From, Answer),
    {noreply, {Port, Rest}}.
";
    for timeout in ["infinity", "5000"] {
        let project = Project::new(&[("front.erl", &text.replace("infinity", timeout))]);
        assert_eq!(project.findings(&[]), [""; 0], "{timeout}");
    }
}
