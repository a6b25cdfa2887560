//! Which functions are API, and which receives repeat.

use deadlock_model::Program;

use crate::support::{module, receive};

fn api(program: &Program) -> Vec<&str> {
    program
        .functions
        .iter()
        .filter(|function| function.traits.api)
        .map(|function| function.name.as_str())
        .collect()
}

#[test]
fn callbacks_are_not_api_whether_or_not_the_behaviour_is_declared() {
    let callbacks = "init(_) -> {ok, 0}.\nhandle_call(_, _, S) -> {reply, S, S}.\nread() -> 1.";
    for (start, expected) in [
        ("-behaviour(gen_server2).", &["read"][..]),
        (
            "start_link() -> gen_server:start_link(?MODULE, [], []).",
            &["start_link", "read"],
        ),
    ] {
        let program = module(&format!("{start}\n{callbacks}"));
        assert_eq!(api(&program), expected);
        assert_eq!(program.modules[0].implements, ["gen_server"]);
    }
}

#[test]
fn state_functions_are_not_api() {
    let program = module(
        "-behaviour(gen_statem).\ninit(_) -> {ok, idle, 0}.\nidle(_, _, _) -> stop.\n\
         busy(_, _, _) -> keep_state_and_data.\npush(P, A, B) -> gen_statem:cast(P, {A, B}).",
    );
    assert_eq!(api(&program), ["push"]);
}

#[test]
fn exports_that_are_only_spawned_are_not_api() {
    let program = module(
        "start() -> spawn(?MODULE, root, [1]), spawn(fun() -> ping(), loop() end).\n\
         root(_) -> ok.\nping() -> ok.\nloop() -> receive _ -> loop() end.",
    );
    assert_eq!(api(&program), ["start", "ping"]);
}

#[test]
fn a_receive_repeats_if_its_process_comes_back_to_it() {
    let program = module(
        "mutual() -> receive stop -> ok; _ -> again() end.\nagain() -> ?MODULE:mutual().\n\
         named() -> fun Loop() -> receive _ -> Loop() end end.\n\
         sleepy() -> receive _ -> erlang:hibernate(?MODULE, sleepy, []) end.\n\
         once(0) -> receive _ -> ok end;\nonce(N) -> once(N - 1).\n\
         gather(Pids) -> [receive P -> ok end || P <- Pids].",
    );
    let repeats = ["mutual", "named", "sleepy", "once", "gather"]
        .map(|name| receive(&program, name).0.repeats);
    assert_eq!(repeats, [true, true, true, false, false]);
}
