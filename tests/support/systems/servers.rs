//! Named `gen_server`s that start, call and stop each other, from every kind of callback.

use fastrand::Rng;

use super::{CROWD, System, pick};

pub fn servers(rng: &mut Rng) -> System {
    let count = rng.usize(2..=3);
    // A server is started by an earlier one, or else by the main process.
    let parents: Vec<_> = (0..count)
        .map(|own| (own > 0 && rng.bool()).then(|| rng.usize(..own)))
        .collect();
    let roots = (0..count).filter(|own| parents[*own].is_none());
    let mut code: String = roots.map(|own| format!("    s{own}:start(),\n")).collect();
    if rng.u8(..3) == 0 {
        code += &"    spawn(fun() -> ok end),\n".repeat(CROWD);
    }
    // A cast and then a call of another server set two of them to work at once.
    let first = rng.usize(..count);
    let requests = [
        (first, ["poke", "poke", "poke", "work", "stop"]),
        (
            first + rng.usize(1..count),
            ["work", "work", "poke", "ping", "stop"],
        ),
    ]
    .map(|(own, functions)| format!("tried(catch s{}:{}())", own % count, pick(rng, &functions)));
    let main = format!(
        "-module(main).
-export([main/0]).
main() ->
{code}    First = {},
    {{First, {}}}.
tried({{'EXIT', _}}) -> failed;
tried(Answer) -> Answer.
",
        requests[0], requests[1]
    );
    let mut files = vec![("main.erl".to_owned(), main)];
    files.extend((0..count).map(|own| (format!("s{own}.erl"), server(rng, own, &parents))));
    let atoms = Vec::new();
    System { files, atoms }
}

fn server(rng: &mut Rng, own: usize, parents: &[Option<usize>]) -> String {
    let mut action = |chance| {
        let other = (own + rng.usize(1..parents.len())) % parents.len();
        match rng.u8(..10) {
            _ if rng.u8(..100) >= chance => String::new(),
            0 => format!("catch s{other}:work(), "),
            1 => format!("catch s{other}:stop(), "),
            2 if other > own => format!("s{other}:poke(), "),
            3 => format!("spawn(fun() -> catch s{other}:ping() end), "),
            _ => format!("catch s{other}:ping(), "),
        }
    };
    let [mut init, mut work, poke, terminate] = [20, 90, 90, 40].map(&mut action);
    for child in (0..parents.len()).filter(|child| parents[*child] == Some(own)) {
        let callback = if rng.u8(..4) > 0 {
            &mut init
        } else {
            &mut work
        };
        callback.insert_str(0, &format!("s{child}:start(), "));
    }
    format!(
        "-module(s{own}).
-behaviour(gen_server).
-export([start/0, ping/0, work/0, poke/0, stop/0]).
-export([init/1, handle_call/3, handle_cast/2, terminate/2]).
start() -> gen_server:start({{local, s{own}}}, ?MODULE, [], []).
ping() -> gen_server:call(s{own}, ping, infinity).
work() -> gen_server:call(s{own}, work, infinity).
poke() -> gen_server:cast(s{own}, poke).
stop() -> gen_server:stop(s{own}).
init([]) -> {init}{{ok, fresh}}.
handle_call(ping, _, State) -> {{reply, State, State}};
handle_call(work, _, State) -> {work}{{reply, State, worked}}.
handle_cast(poke, _) -> {poke}{{noreply, poked}}.
terminate(_, _) -> {terminate}ok.
"
    )
}
