//! Whom a wait is for, where the source does not say so plainly.

use crate::programs::{CACHE_SELF_CALL, NOTHING, cache, cache_project};
use crate::support::project::{Project, assert_contains};

const SOCKETS: &str = "-module(sockets).
-export([users/1]).
users(Socket) ->
    #{owner := Owner} = inet:info(Socket),
    cache:count(Owner).
";

/// The server `cache`, with an API that takes its pid.
fn cache_by_pid(refresh: &str) -> String {
    cache("-export([count/1]).", refresh) + "count(Pid) -> gen_server:call(Pid, count).\n"
}

#[test]
fn a_server_may_own_the_socket_that_it_holds() {
    let source = cache_by_pid("sockets:users(network:socket())");
    let project = Project::new(&[("cache.erl", &source), ("sockets.erl", SOCKETS)]);
    assert_eq!(project.findings(&[]), ["self-call sockets.erl:5"]);
    assert_contains(&project.run(&[]).stdout, "which holds the socket");
}

#[test]
fn an_unknown_pid_of_ones_own_module_is_another_instance() {
    let source = cache_by_pid("count(network:peer())");
    assert_eq!(
        Project::new(&[("cache.erl", &source)]).findings(&[]),
        NOTHING
    );
}

#[test]
fn a_client_stops_only_a_process_that_can_be_stopped_that_way() {
    let source = "-module(relay).
-export([start/0, stop/1]).
start() -> register(relay, spawn(fun loop/0)).
stop(Server) -> gen_server:stop(Server).
loop() -> receive _ -> loop() end.
";
    assert_eq!(
        Project::new(&[("relay.erl", source)]).findings(&[]),
        NOTHING
    );
}

fn runner(spawn: &str) -> Project {
    let source = format!(
        "-module(runner).
-export([run/1]).
run(Path) ->
    plugins:prepare(Path),
    Me = self(),
    {spawn}(fun() -> {{ok, Text}} = file:read_file(Path), Me ! Text end),
    receive Result -> Result end.
"
    );
    Project::new(&[("runner.erl", &source)])
}

#[test]
fn a_stray_message_is_no_answer_from_a_helper_that_crashed() {
    assert_eq!(runner("spawn").findings(&[]), ["starvation runner.erl:7"]);
    assert_eq!(runner("spawn_link").findings(&[]), NOTHING);
}

#[test]
fn a_clone_keeps_the_helpers_that_its_source_adds() {
    let project = cache_project("", "gen_server2:ask_twice(cache, count)");
    let clone = "-module(gen_server2).
-export([call/2, ask_twice/2, hurry/2]).
call(Server, Request) -> gen_server:call(Server, Request).
ask_twice(Server, Request) -> [call(Server, Request), call(Server, Request)].
hurry(Server, Request) -> gen:call(Server, '$urgent_call', Request, infinity).
";
    project.write("src/gen_server2.erl", clone);
    assert_eq!(project.findings(&[]), ["self-call src/cache.erl:8"]);

    // The model of the original would not answer a message of the clone's own making.
    let hurried =
        cache("-export([hurry/0]).", "ok") + "hurry() -> gen_server2:hurry(cache, count).\n";
    project.write("src/cache.erl", hurried);
    assert_eq!(project.findings(&[]), NOTHING);
}

#[test]
fn a_wait_that_an_outside_call_can_end_is_no_starvation() {
    let source = "-module(breakpoint).
-export([pause/0, resume/0]).
pause() ->
    Me = self(),
    network:watch(spawn(fun watcher/0)),
    register(paused, spawn_link(fun() -> receive resume -> Me ! resumed end end)),
    receive resumed -> ok end.
resume() -> paused ! resume.
watcher() -> receive _ -> watcher() end.
";
    let findings = |source| Project::new(&[("breakpoint.erl", source)]).findings(&[]);
    assert_eq!(findings(source), NOTHING);
    assert_eq!(findings(&source.replace("paused ! resume", "ok")).len(), 1);
}

#[test]
fn two_identifiers_from_unscanned_code_differ() {
    let waits_if = |test: &str| {
        let refresh = format!("A = network:open(), B = network:open(), {test} andalso count()");
        cache_project("", &refresh).findings(&[])
    };
    assert_eq!(waits_if("A =:= B"), NOTHING);
    assert_eq!(waits_if("A =/= B"), CACHE_SELF_CALL);
}

#[test]
fn a_fun_runs_in_the_caller_of_a_library_function_without_a_model() {
    for call in [
        "lists:uniq(fun(_) -> count() end, [a])",
        "array:foldl(fun(_, _, _) -> count() end, 0, array:new(1))",
    ] {
        assert_eq!(cache_project("", call).findings(&[]), CACHE_SELF_CALL);
    }
}

#[test]
fn a_ring_of_any_length_is_one_finding() {
    const SERVERS: usize = 13;
    let project = Project::new(&[]);
    for index in 0..SERVERS {
        let next = format!("cache{}:count()", (index + 1) % SERVERS);
        let source = cache("", "ok").replace("cache", &format!("cache{index}"));
        project.write(
            format!("cache{index}.erl"),
            source.replace("{reply, Count,", &format!("{{reply, {next},")),
        );
    }
    let results = project.results(&[]);
    assert_eq!(
        Vec::from_iter(results.iter().map(|result| result.waits.len())),
        [SERVERS]
    );
}

#[test]
fn a_send_to_undefined_fails_and_reaches_no_outside_process() {
    let source = "-module(tool).
-export([main/0]).
main() ->
    spawn(fun() -> ok end),
    Store = case application:get_env(tool, store) of {ok, Pid} -> Pid; _ -> undefined end,
    Store ! {self(), get},
    receive {Store, Data} when is_pid(Store) -> Data end.
";
    assert_eq!(Project::new(&[("tool.erl", source)]).findings(&[]), NOTHING);
}
