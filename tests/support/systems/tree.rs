//! A supervisor whose children ask it and each other while it starts and stops them.

use proptest::prelude::*;

use super::{CROWD, System, Systems};
use crate::support::random::{Text, mix, numbered, one_of, optional, text};

pub fn tree() -> Systems {
    let of_size = |count| {
        let mut files = vec![main(count), supervisor(count)];
        files.extend((0..count).map(worker));
        files.prop_map(System::of_modules)
    };
    prop_oneof![of_size(1), of_size(2)].boxed()
}

fn main(count: usize) -> Text {
    let crowd = text(&"    spawn(fun() -> ok end),\n".repeat(CROWD), &[]);
    let then = one_of(&["$2:ping()", "supervisor:restart_child(top, $3)"]);
    let (busy, stopped) = (numbered("w", count), numbered("w", count));
    text(
        "-module(main).
-export([main/0]).
main() ->
$0    {ok, Top} = top:start_link(),
    unlink(Top),
    $2:poke(),
    ok = supervisor:terminate_child(top, $3),
    case catch $1 of
        {'EXIT', _} -> failed;
        {ok, _} -> restarted;
        Answer -> Answer
    end.
",
        &[&optional(50, &crowd, ""), &then, &busy, &stopped],
    )
}

fn supervisor(count: usize) -> Text {
    let shutdown = one_of(&["infinity", "infinity", "infinity", "brutal_kill"]);
    let children = Vec::from_iter((0..count).map(|own| {
        format!("#{{id => w{own}, start => {{w{own}, start_link, []}}, shutdown => ${own}}}")
    }));
    let module = format!(
        "-module(top).
-behaviour(supervisor).
-export([start_link/0, init/1]).
start_link() -> supervisor:start_link({{local, top}}, top, []).
init([]) -> {{ok, {{#{{}}, [{}]}}}}.
",
        children.join(", ")
    );
    text(&module, &vec![&shutdown; count])
}

fn worker(own: usize) -> Text {
    let helper = "spawn(fun() -> catch supervisor:which_children(top) end), ";
    let options = [
        (u32::from(own > 0), text("catch w0:ping(), ", &[])),
        (1, text(helper, &[])),
    ];
    let question = text("catch supervisor:which_children(top), ", &[]);
    let action = mix(4, question, options);
    let [init, poke, terminate] = [15, 60, 30].map(|percent| optional(percent, &action, ""));
    let trap = one_of(&["", "process_flag(trap_exit, true), "]);
    let start = mix(
        3,
        text(
            "gen_server:start_link({local, ?MODULE}, ?MODULE, [], [])",
            &[],
        ),
        [(1, text("proc_lib:start_link(?MODULE, boot, [])", &[]))],
    );
    let acknowledge = optional(75, &text("proc_lib:init_ack({ok, self()}), ", &[]), "");
    let module = format!(
        "-module(w{own}).
-behaviour(gen_server).
-export([start_link/0, boot/0, ping/0, poke/0]).
-export([init/1, handle_call/3, handle_cast/2, terminate/2]).
start_link() -> $0.
boot() ->
    register(?MODULE, self()),
    {{ok, State}} = init([]),
    $1gen_server:enter_loop(?MODULE, [], State, {{local, ?MODULE}}).
ping() -> gen_server:call(?MODULE, ping, infinity).
poke() -> gen_server:cast(?MODULE, poke).
init([]) -> $2$3{{ok, fresh}}.
handle_call(ping, _, State) -> {{reply, State, State}}.
handle_cast(poke, _) -> $4{{noreply, poked}}.
terminate(_, _) -> $5ok.
"
    );
    text(
        &module,
        &[&start, &acknowledge, &trap, &init, &poke, &terminate],
    )
}
