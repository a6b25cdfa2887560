//! Summaries, the cache and the table of modules.

mod applications;
mod cache;
mod summaries;
mod table;

use crate::support::project::Project;

/// A server that answers `ping`, and on `poke` calls each of the others.
pub fn server(name: &str, calls: &[&str]) -> String {
    let calls: String = calls
        .iter()
        .map(|other| format!("{other}:ping(), "))
        .collect();
    format!(
        "-module({name}).
-behaviour(gen_server).
-export([start_link/0, ping/0, poke/0, init/1, handle_call/3, handle_cast/2]).
start_link() -> gen_server:start_link({{local, ?MODULE}}, ?MODULE, [], []).
ping() -> gen_server:call(?MODULE, ping, infinity).
poke() -> gen_server:cast(?MODULE, poke).
init([]) -> {{ok, idle}}. % a private remark
handle_call(ping, _, State) -> {{reply, pong, State}}.
handle_cast(poke, State) -> {calls}{{noreply, State}}.
"
    )
}

/// `left` and `right` call each other, and `aside` calls nobody.
pub fn three_servers() -> Project {
    Project::new(&[
        ("a/left.erl", &server("left", &["right"])),
        ("b/right.erl", &server("right", &["left"])),
        ("c/aside.erl", &server("aside", &[])),
    ])
}

/// The row of the table of modules for a file, with single spaces.
#[track_caller]
pub fn row(stderr: &str, path: &str) -> String {
    let line = stderr.lines().find_map(|line| line.strip_prefix(path));
    let line = line.unwrap_or_else(|| panic!("{path} has no row in:\n{stderr}"));
    Vec::from_iter(line.split_whitespace()).join(" ")
}
