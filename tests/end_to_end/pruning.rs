//! Each condition for pruning dismisses its kind of candidate, and a search agrees with it.

use crate::programs::NOTHING;
use crate::support::project::{Project, assert_contains};

const SUPERVISOR: &str = "-module(top).
-behaviour(supervisor).
-export([start_link/0, drop/0, init/1]).
start_link() -> supervisor:start_link({local, top}, top, []).
drop() -> supervisor:terminate_child(top, worker).
init([]) -> {ok, {#{}, [#{id => worker, start => {worker, start_link, []}}]}}.
";

fn tree(init: &str) -> Project {
    let worker = format!(
        "-module(worker).
-behaviour(gen_server).
-export([start_link/0, siblings/0, init/1, handle_call/3, handle_cast/2]).
start_link() -> gen_server:start_link({{local, worker}}, worker, [], []).
siblings() -> gen_server:call(worker, siblings).
init([]) -> {init}, {{ok, none}}.
handle_call(siblings, _, State) -> {{reply, supervisor:which_children(top), State}}.
handle_cast(_, State) -> {{noreply, State}}.
"
    );
    Project::new(&[("top.erl", SUPERVISOR), ("worker.erl", &worker)])
}

#[test]
fn a_child_that_has_started_and_does_not_trap_may_ask_its_supervisor() {
    let project = tree("ok");
    assert_eq!(project.findings(&[]), NOTHING);
    assert_eq!(project.findings(&["--no-pruning"]), NOTHING);
    assert_contains(&project.run(&["--list-dismissed"]).stderr, "refuted: The ");
    let unpruned = project.run(&["--list-dismissed", "--no-pruning"]).stderr;
    assert!(!unpruned.contains("refuted: The "), "{unpruned}");
}

#[test]
fn a_question_during_the_start_is_not_pruned() {
    let findings = tree("supervisor:count_children(top)").findings(&[]);
    assert_eq!(findings, ["deadlock worker.erl:4"]);
}

#[test]
fn a_child_that_traps_exits_is_not_pruned() {
    let findings = tree("process_flag(trap_exit, true)").findings(&[]);
    assert_eq!(findings, ["timeout-deadlock worker.erl:7"]);
}

/// A tree whose child traps exits, among so many processes that only slices of it are run.
fn crowded_tree(request: &str) -> Project {
    let project = tree("process_flag(trap_exit, true)");
    let drop = "drop() -> supervisor:terminate_child(top, worker).";
    project.write("top.erl", SUPERVISOR.replace(drop, "drop() -> ok."));
    let crowd = "spawn(fun() -> ok end),\n".repeat(13);
    let main = format!(
        "-module(main).\n-export([run/0]).
run() -> {crowd} top:start_link(), spawn(fun worker:siblings/0), supervisor:{request}.\n"
    );
    project.write("main.erl", main);
    project
}

#[test]
fn a_slice_takes_in_the_process_that_makes_a_supervisor_stop_its_child() {
    let findings = crowded_tree("terminate_child(top, worker)").findings(&[]);
    assert_eq!(findings, ["timeout-deadlock worker.erl:7"]);
}

#[test]
fn a_slice_that_leaves_out_a_user_of_its_servers_refutes_nothing() {
    let run = crowded_tree("count_children(top)").run(&["--list-dismissed"]);
    assert_eq!(run.status, 0);
    let mut lines = run.stderr.lines();
    let cycle = lines.find(|line| line.contains("top waits in top:start_link/0 and worker waits"));
    assert_contains(cycle.unwrap(), "top.erl:4: not found within bounds");
}

/// So many processes are not run whole, so only the start itself can be the suspect.
#[test]
fn a_start_that_no_library_code_acknowledges_stays_a_candidate() {
    let crowd = "spawn(fun() -> ok end), ".repeat(13);
    let scan = |acknowledgement| {
        let source = format!(
            "-module(w). -behaviour(gen_server).
-export([start_link/0, boot/0, init/1, handle_call/3, handle_cast/2]).
start_link() -> {crowd}proc_lib:start_link(?MODULE, boot, []).
boot() -> {acknowledgement}gen_server:enter_loop(?MODULE, [], none).
init([]) -> {{ok, none}}.
handle_call(_, _, State) -> {{reply, ok, State}}.
handle_cast(_, State) -> {{noreply, State}}."
        );
        Project::new(&[("w.erl", &source)]).findings(&[])
    };
    assert_eq!(scan(""), ["starvation w.erl:3"]);
    assert!(scan("proc_lib:init_ack(ok), ").is_empty());
}
