//! A supervisor whose children ask it and each other while it starts and stops them.

use fastrand::Rng;

use super::{CROWD, System, pick};

pub fn tree(rng: &mut Rng) -> System {
    let count = rng.usize(1..=2);
    let crowd = "    spawn(fun() -> ok end),\n".repeat(pick(rng, &[0, CROWD]));
    let [busy, stopped] = [(); 2].map(|()| rng.usize(..count));
    let then = match rng.bool() {
        true => format!("supervisor:restart_child(top, w{stopped})"),
        false => format!("w{busy}:ping()"),
    };
    let main = format!(
        "-module(main).
-export([main/0]).
main() ->
{crowd}    {{ok, Top}} = top:start_link(),
    unlink(Top),
    w{busy}:poke(),
    ok = supervisor:terminate_child(top, w{stopped}),
    case catch {then} of
        {{'EXIT', _}} -> failed;
        {{ok, _}} -> restarted;
        Answer -> Answer
    end.
"
    );
    let mut files = vec![
        ("main.erl".to_owned(), main),
        ("top.erl".to_owned(), supervisor(rng, count)),
    ];
    files.extend((0..count).map(|own| (format!("w{own}.erl"), worker(rng, own))));
    let atoms = Vec::new();
    System { files, atoms }
}

fn supervisor(rng: &mut Rng, count: usize) -> String {
    let children = Vec::from_iter((0..count).map(|own| {
        let shutdown = pick(rng, &["infinity", "infinity", "infinity", "brutal_kill"]);
        format!("#{{id => w{own}, start => {{w{own}, start_link, []}}, shutdown => {shutdown}}}")
    }));
    format!(
        "-module(top).
-behaviour(supervisor).
-export([start_link/0, init/1]).
start_link() -> supervisor:start_link({{local, top}}, top, []).
init([]) -> {{ok, {{#{{}}, [{}]}}}}.
",
        children.join(", ")
    )
}

fn worker(rng: &mut Rng, own: usize) -> String {
    let mut action = |chance| match rng.u8(..4) {
        _ if rng.u8(..100) >= chance => "",
        0 if own > 0 => "catch w0:ping(), ",
        1 => "spawn(fun() -> catch supervisor:which_children(top) end), ",
        _ => "catch supervisor:which_children(top), ",
    };
    let [init, poke, terminate] = [15, 60, 30].map(&mut action);
    let trap = pick(rng, &["", "process_flag(trap_exit, true), "]);
    let start = match rng.u8(..3) {
        0 => "proc_lib:start_link(?MODULE, boot, [])",
        _ => "gen_server:start_link({local, ?MODULE}, ?MODULE, [], [])",
    };
    let acknowledge = match rng.u8(..4) {
        0 => "",
        _ => "proc_lib:init_ack({ok, self()}), ",
    };
    format!(
        "-module(w{own}).
-behaviour(gen_server).
-export([start_link/0, boot/0, ping/0, poke/0]).
-export([init/1, handle_call/3, handle_cast/2, terminate/2]).
start_link() -> {start}.
boot() ->
    register(?MODULE, self()),
    {{ok, State}} = init([]),
    {acknowledge}gen_server:enter_loop(?MODULE, [], State, {{local, ?MODULE}}).
ping() -> gen_server:call(?MODULE, ping, infinity).
poke() -> gen_server:cast(?MODULE, poke).
init([]) -> {trap}{init}{{ok, fresh}}.
handle_call(ping, _, State) -> {{reply, State, State}}.
handle_cast(poke, _) -> {poke}{{noreply, poked}}.
terminate(_, _) -> {terminate}ok.
"
    )
}
