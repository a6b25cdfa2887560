//! Named `gen_server`s that start, call and stop each other, from every kind of callback.

use proptest::prelude::*;

use super::{CROWD, System, Systems};
use crate::support::random::{Text, chance, mix, one_of, optional, removable, sometimes, text};

#[derive(Debug)]
struct Server {
    /// The earlier server that starts it, or else the main process does.
    parent: Option<usize>,
    /// Its parent starts it on a request, and not in `init`.
    is_late: bool,
    /// What it does in `init`, for `work`, for `poke` and in `terminate`.
    actions: [String; 4],
}

pub fn servers() -> Systems {
    with_actions([20, 90, 90, 40])
}

/// Servers that seldom call each other.
pub fn calm_servers() -> Systems {
    with_actions([5, 15, 15, 10])
}

/// Each of a server's four places has an action with this chance in percent.
fn with_actions(chances: [u8; 4]) -> Systems {
    let of_size = |count| {
        let servers = Vec::from_iter((0..count).map(|own| server(own, count, chances)));
        (chance(33), servers, requests(count))
            .prop_map(|(is_crowded, servers, requests)| system(is_crowded, &servers, &requests))
    };
    prop_oneof![of_size(2), of_size(3)].boxed()
}

/// A cast and then a call of another server set two of them to work at once.
fn requests(count: usize) -> Text {
    let first = one_of(&["poke", "poke", "poke", "work", "stop"]);
    let second = one_of(&["ping", "work", "work", "poke", "stop"]);
    let request = |name, functions| {
        let call = text(&format!("tried(catch {name}:$0())"), &[functions]);
        removable(&call, "ok")
    };
    let code = text(
        "First = $0,\n    {First, $1}",
        &[&request("$one", &first), &request("$other", &second)],
    );
    let address = move |(code, one, distance): (String, usize, usize)| {
        let other = (one + distance) % count;
        (code.replace("$one", &format!("s{one}"))).replace("$other", &format!("s{other}"))
    };
    (code, 0..count, 1..count).prop_map(address).boxed()
}

fn server(own: usize, count: usize, chances: [u8; 4]) -> impl Strategy<Value = Server> {
    let on = |other: usize| {
        let action = |template: &str| text(&template.replace("$0", &format!("s{other}")), &[]);
        let options = [
            (1, action("catch $0:work(), ")),
            (1, action("catch $0:stop(), ")),
            (u32::from(other > own), action("$0:poke(), ")),
            (1, action("spawn(fun() -> catch $0:ping() end), ")),
        ];
        mix(10, action("catch $0:ping(), "), options)
    };
    let action = prop_oneof![on((own + 1) % count), on((own + count - 1) % count)].boxed();
    let actions = chances.map(|percent| optional(percent, &action, ""));
    let parent = sometimes(if own > 0 { 50 } else { 0 }, 0..own.max(1));
    (parent, chance(25), actions).prop_map(|(parent, is_late, actions)| Server {
        parent,
        is_late,
        actions,
    })
}

fn system(is_crowded: bool, servers: &[Server], requests: &str) -> System {
    let roots = (0..servers.len()).filter(|own| servers[*own].parent.is_none());
    let mut code: String = roots.map(|own| format!("    s{own}:start(),\n")).collect();
    if is_crowded {
        code += &"    spawn(fun() -> ok end),\n".repeat(CROWD);
    }
    let mut modules = vec![format!(
        "-module(main).
-export([main/0]).
main() ->
{code}    {requests}.
tried({{'EXIT', _}}) -> failed;
tried(Answer) -> Answer.
"
    )];
    modules.extend((0..servers.len()).map(|own| module(own, servers)));
    System::of_modules(modules)
}

fn module(own: usize, servers: &[Server]) -> String {
    let [mut init, mut work, poke, terminate] = servers[own].actions.clone();
    for (number, child) in servers.iter().enumerate() {
        if child.parent == Some(own) {
            let callback = if child.is_late { &mut work } else { &mut init };
            callback.insert_str(0, &format!("s{number}:start(), "));
        }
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
