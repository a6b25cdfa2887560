//! Small programs that several tests share.

use crate::support::project::Project;

pub const NOTHING: [&str; 0] = [];

/// A `gen_server` named `cache`, with `refresh` on line 8 as its handling of a cast.
pub fn cache(attribute: &str, refresh: &str) -> String {
    format!(
        "-module(cache).
-behaviour(gen_server).
-export([start_link/0, refresh/0, count/0, init/1, handle_call/3, handle_cast/2]).
{attribute}
start_link() -> gen_server:start_link({{local, cache}}, cache, [], []).
init([]) -> {{ok, 0}}.
handle_cast(refresh, Count) ->
    {refresh},
    {{noreply, Count}}.
handle_call(count, _From, Count) -> {{reply, Count, Count}}.
refresh() -> gen_server:cast(cache, refresh).
count() -> gen_server:call(cache, count).
"
    )
}

/// A `gen_server` whose `ask/0` calls it on line 6, and makes it do `work` on line 8.
pub fn server(name: &str, work: &str) -> String {
    format!(
        "-module({name}).
-behaviour(gen_server).
-export([start_link/0, ask/0, init/1, handle_call/3, handle_cast/2]).

start_link() -> gen_server:start_link({{local, {name}}}, {name}, [], []).
ask() -> gen_server:call({name}, ask).
handle_call(ask, _From, State) ->
    {work},
    {{reply, ok, State}}.
handle_cast(_, State) -> {{noreply, State}}.
init([]) -> {{ok, 0}}.
"
    )
}

pub fn cache_project(attribute: &str, refresh: &str) -> Project {
    Project::new(&[("src/cache.erl", &cache(attribute, refresh))])
}

pub fn self_calling_cache() -> Project {
    cache_project("", "count()")
}

pub const ODD_FILE: &str = "a\"<script>%0A,b:\n::error::c/cache.erl";

/// Its file and its registered name hold what could end a string, a tag or a line of some format.
pub fn oddly_named_cache() -> Project {
    let atom = r#"'<script>"%0A\n::error::\e[2J\\N&amp;\\'"#;
    let text = cache("", "count()")
        .replace("{local, cache}", &format!("{{local, {atom}}}"))
        .replace("(cache,", &format!("({atom},"));
    Project::new(&[(ODD_FILE, &text)])
}

pub const CACHE_SELF_CALL: [&str; 1] = ["self-call src/cache.erl:8"];

/// Makes `?REFRESH` a call of the server to itself if `STRICT` is defined.
pub const STRICT_REFRESH: &str = "-ifdef(STRICT).
-define(REFRESH, count()).
-else.
-define(REFRESH, ok).
-endif.
";

pub fn cache_that_depends_on_strict() -> Project {
    let project = cache_project(r#"-include("refresh.hrl")."#, "?REFRESH");
    project.write("src/refresh.hrl", STRICT_REFRESH);
    project
}

const ORDERS: &str = "-module(orders).
-behaviour(gen_server).
-export([start_link/0, place/0, total/0, init/1, handle_call/3, handle_cast/2]).
start_link() -> gen_server:start_link({local, orders}, orders, [], []).
place() -> gen_server:call(orders, place).
total() -> gen_server:call(orders, total).
init([]) -> {ok, 0}.
handle_call(place, _From, Total) ->
    {reply, settle(), Total};
handle_call(total, _From, Total) ->
    {reply, Total, Total}.
handle_cast(_, Total) -> {noreply, Total}.
settle() ->
    {settled, billing:charge()}.
";

const BILLING: &str = "-module(billing).
-behaviour(gen_server).
-export([start_link/0, charge/0, init/1, handle_call/3, handle_cast/2]).
start_link() -> gen_server:start_link({local, billing}, billing, [], []).
charge() -> gen_server:call(billing, {charge, [card]}).
init([]) -> {ok, 0}.
handle_call({charge, _}, _From, Paid) ->
    {reply, ok, Paid + orders:total()}.
handle_cast(_, Paid) -> {noreply, Paid}.
";

/// A `timeout-deadlock` between `orders.erl:14` and `billing.erl:8`.
pub fn shop() -> Project {
    Project::new(&[("src/orders.erl", ORDERS), ("src/billing.erl", BILLING)])
}
