//! Whom a wait is for, where the source does not say so plainly.

use crate::programs::{NOTHING, cache, cache_project};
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
