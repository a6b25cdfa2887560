//! Each suspected cycle gets a search of its own, whatever lies around it or before it.

use std::collections::BTreeSet;

use crate::programs::{NOTHING, cache, cache_project, server};
use crate::support::project::Project;

/// Asks the other server when a client says `poke`, on line 8, and answers that server itself.
fn peer(own: usize, other: usize) -> String {
    format!(
        "-module(s{own}).
-behaviour(gen_server).
-export([start_link/0, get/0, poke/0, init/1, handle_call/3, handle_cast/2]).
start_link() -> gen_server:start_link({{local, ?MODULE}}, ?MODULE, [], []).
get() -> gen_server:call(?MODULE, get).
poke() -> gen_server:call(?MODULE, poke).
handle_call(get, _, State) -> {{reply, State, State}};
handle_call(poke, _, State) -> {{reply, s{other}:get(), State}}.
handle_cast(_, State) -> {{noreply, State}}.
init([]) -> {{ok, none}}.
"
    )
}

fn peers(count: usize, other: impl Fn(usize) -> usize) -> Project {
    let project = Project::new(&[]);
    (0..count).for_each(|index| project.write(format!("s{index}.erl"), peer(index, other(index))));
    project
}

#[test]
fn a_ring_whose_servers_each_need_a_client_is_found() {
    for count in 2..=20 {
        let results = peers(count, |number| (number + 1) % count).results(&[]);
        let sizes = Vec::from_iter(
            results
                .iter()
                .map(|reported| (reported.undecided, reported.waits.len())),
        );
        assert_eq!(sizes, [(false, count)]);
    }
}

#[test]
fn every_one_of_many_independent_cycles_is_found() {
    let results = peers(600, |number| number ^ 1).results(&[]);
    assert_eq!(
        results
            .iter()
            .filter(|reported| !reported.undecided)
            .count(),
        300
    );
}

#[test]
fn a_second_cycle_through_the_same_wait_is_a_finding_too() {
    let project = peers(2, |number| number ^ 1);
    let twice = peer(1, 0).replace("poke/0,", "poke/0, nudge/0,").replace(
        "handle_cast(_, State) ->",
        "handle_cast(nudge, State) -> s0:get(),",
    );
    project.write("s1.erl", twice + "nudge() -> gen_server:cast(s1, nudge).\n");
    let results = project.results(&[]);
    let waits = Vec::from_iter(
        results
            .iter()
            .map(|reported| Vec::from_iter(&reported.waits)),
    );
    assert_eq!(waits, [["s0.erl:8", "s1.erl:8"], ["s0.erl:8", "s1.erl:9"]]);
}

#[test]
fn a_long_computation_in_init_hides_nothing() {
    let text =
        cache("", "count()").replace("init([]) ->", "init([]) -> _ = lists:seq(1, 3000000),");
    let findings = Project::new(&[("cache.erl", &text)]).findings(&[]);
    assert_eq!(findings, ["self-call cache.erl:8"]);
}

#[test]
fn a_wait_is_triggered_through_a_wrapper_that_is_the_callback_of_a_behaviour() {
    let component = server("component", "ask()").replace("\n\n", "\n-behaviour(pluggable).\n");
    let component = component.replace("call(component,", "call(whereis(component),");
    let crowd = "spawn(fun() -> ok end), ".repeat(13);
    let work = format!("{crowd}[Module:ask() || Module <- [component]]");
    let project = Project::new(&[
        (
            "pluggable.erl",
            "-module(pluggable).\n-callback ask() -> ok.\n",
        ),
        ("component.erl", &component),
        ("router.erl", &server("router", &work)),
    ]);
    let results = project.results(&[]);
    let rules = Vec::from_iter(
        results
            .iter()
            .map(|reported| (&reported.rule[..], reported.undecided)),
    );
    assert_eq!(rules, [("self-call", false)]);
    assert!(results[0].places.contains("component.erl:8"), "{results:?}");
}

#[test]
fn a_server_is_searched_though_the_one_function_that_starts_it_also_stops_it() {
    let project = peers(2, |number| number ^ 1);
    let text = peer(0, 1).replace("poke/0,", "poke/0, demo/0,");
    project.write(
        "s0.erl",
        text + "demo() -> start_link(), gen_server:stop(s0).\n",
    );
    assert_eq!(project.findings(&[]), ["timeout-deadlock s0.erl:8"]);
}

fn producer_and_consumer(first_step: &str) -> Project {
    let text = format!(
        "-module(feed).
-export([start/0]).
start() ->
    register(producer, spawn(fun produce/0)),
    register(consumer, spawn(fun consume/0)),
    {first_step}.
produce() -> receive more -> consumer ! item, produce() end.
consume() -> receive item -> [producer ! more || rand:uniform(2) =:= 1], consume() end.
"
    );
    Project::new(&[("feed.erl", &text)])
}

#[test]
fn idle_processes_of_which_none_can_begin_are_a_deadlock() {
    assert_eq!(
        producer_and_consumer("ok").findings(&[]),
        ["deadlock feed.erl:7"]
    );
}

#[test]
fn idle_processes_that_have_done_their_work_are_none() {
    assert_eq!(
        producer_and_consumer("producer ! more, ok").findings(&[]),
        NOTHING
    );
}

#[test]
fn a_node_that_was_taken_out_of_a_list_is_not_called_but_its_peers_are() {
    let ask_all = |nodes: &str| {
        let work =
            format!("Nodes = cluster:members(), [rpc:call(N, cache, count, []) || N <- {nodes}]");
        cache_project("", &work).findings(&[])
    };
    let between_peers = ["timeout-deadlock src/cache.erl:8"];
    assert_eq!(ask_all("lists:delete(node(), Nodes)"), between_peers);
    assert_eq!(ask_all("Nodes -- [node()]"), between_peers);
    assert_eq!(ask_all("[node() | Nodes]"), ["self-call src/cache.erl:8"]);
}

#[test]
fn a_server_whose_api_is_all_callbacks_of_a_behaviour_has_clients() {
    let store = server("store", "ask()").replace("\n\n", "\n-behaviour(backend).\n");
    let behaviour = "-module(backend).\n-export([ask/1]).\n-callback ask() -> ok.\nask(Module) -> Module:ask().\n";
    let project = Project::new(&[("backend.erl", behaviour), ("store.erl", &store)]);
    assert_eq!(project.findings(&[]), ["self-call store.erl:8"]);
}

/// Thirteen more kinds of process make a group too large to be run whole.
pub fn add_crowd(project: &Project, call: &str) {
    let crowd = format!("spawn(fun() -> {call} end), ").repeat(13);
    project.write(
        "crowd.erl",
        format!("-module(crowd).\n-export([run/1]).\nrun(_) -> {crowd}ok.\n"),
    );
}

#[test]
fn a_short_cycle_that_cannot_happen_hides_no_longer_one() {
    let project = Project::new(&[]);
    for index in 0..3 {
        let back = format!(
            "handle_cast(_, State) -> State =:= never andalso s{}:get(),",
            (index + 2) % 3
        );
        let text = peer(index, (index + 1) % 3)
            .replace("poke/0,", "poke/0, nudge/0,")
            .replace("{ok, none}", "{ok, lists:nth(1, [none, never])}")
            .replace("handle_cast(_, State) ->", &back);
        project.write(
            format!("s{index}.erl"),
            text + "nudge() -> gen_server:cast(?MODULE, nudge).\n",
        );
    }
    add_crowd(&project, "s0:get()");
    let results = project.results(&[]);
    let waits = Vec::from_iter(
        results
            .iter()
            .map(|reported| Vec::from_iter(&reported.waits)),
    );
    assert_eq!(waits, [["s0.erl:8", "s1.erl:8", "s2.erl:8"]]);
}

#[test]
fn each_named_instance_of_one_module_is_searched() {
    for faulty in ["a", "b", "c"] {
        let starts = ["a", "b", "c"].map(|text| {
            format!(
                "start_{text}() -> gen_server:start_link({{local, {text}}}, ?MODULE, {text}, []).\n"
            )
        });
        let text = format!(
            "-module(s).
-behaviour(gen_server).
-export([start_a/0, start_b/0, start_c/0, poke/1, init/1, handle_call/3, handle_cast/2]).
handle_cast(poke, Name) -> lists:member(Name, [{faulty}]) andalso gen_server:call(self(), get), {{noreply, Name}}.
handle_call(get, _, Name) -> {{reply, Name, Name}}.
init(Name) -> {{ok, Name}}.
poke(_) -> [gen_server:cast(Name, poke) || Name <- [a, b, c]].
{}",
            starts.concat()
        );
        let project = Project::new(&[("s.erl", &text)]);
        add_crowd(&project, "s:poke(all)");
        assert_eq!(project.findings(&[]), ["self-call s.erl:4"], "{faulty}");
    }
}

#[test]
fn the_request_that_opens_a_guard_is_tried_among_many_others() {
    let names = Vec::from_iter((0..30).map(|number| format!("ask{number}"))).into_iter();
    let each = |line: fn(String) -> String| names.clone().map(line).collect::<String>();
    let text = format!(
        "-module(door).
-behaviour(gen_server).
-compile([export_all]).
handle_call(pass, _, {{door, open}} = State) -> {{reply, gen_server:call(self(), ask0), State}};
{}handle_call(unlock, _, _) -> {{reply, ok, {{door, open}}}};
handle_call(pass, _, State) -> {{reply, locked, State}}.
init([]) -> {{ok, {{door, locked}}}}.
start_link() -> gen_server:start_link({{local, door}}, door, [], []).
{}pass() -> gen_server:call(door, pass).
unlock() -> gen_server:call(door, unlock).
",
        each(|text| format!("handle_call({text}, _, State) -> {{reply, {text}, State}};\n")),
        each(|text| format!("{text}() -> gen_server:call(door, {text}).\n")),
    );
    let project = Project::new(&[("door.erl", &text)]);
    add_crowd(&project, "door:ask0()");
    assert_eq!(project.findings(&[]), ["self-call door.erl:4"]);
}

#[test]
fn an_unknown_list_may_have_the_length_that_a_pattern_asks_for() {
    let project = cache_project("", "[_, _, _, _] = cluster:members(), count()");
    assert_eq!(project.findings(&[]), ["self-call src/cache.erl:8"]);
}

#[test]
fn a_ring_is_not_reported_for_every_combination_of_its_waits() {
    let project = Project::new(&[]);
    for index in 0..3 {
        let calls = format!("\n    s{}:get(),", (index + 1) % 3).repeat(3);
        let text = peer(index, index).replace(
            &format!(" {{reply, s{index}:get(), State}}"),
            &format!("{calls} {{reply, ok, State}}"),
        );
        project.write(format!("s{index}.erl"), text);
    }
    let results = project.results(&[]);
    let waits = BTreeSet::from_iter(results.iter().flat_map(|reported| &reported.waits));
    assert!(waits.len() == 9 && results.len() <= 12, "{results:#?}");
}

#[test]
fn an_export_that_only_its_own_server_calls_is_open_to_clients_without_start_up() {
    let text = crate::programs::server("own", "ask()").replace(
        "init([]) ->",
        "init([]) -> lists:foldl(fun(N, A) -> put(N, A) end, 0, lists:seq(1, 900000)),",
    );
    assert_eq!(
        Project::new(&[("own.erl", &text)]).findings(&[]),
        ["self-call own.erl:8"]
    );
}
