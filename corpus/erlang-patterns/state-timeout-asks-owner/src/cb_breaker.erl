-module(cb_breaker).
-behaviour(gen_statem).

-export([start_link/0, trip/0, allowed/0]).
-export([init/1, callback_mode/0, handle_event/4]).

start_link() ->
    gen_statem:start_link({local, ?MODULE}, ?MODULE, [], []).

trip() ->
    gen_statem:cast(?MODULE, trip).

allowed() ->
    gen_statem:call(?MODULE, allowed).
callback_mode() ->
    handle_event_function.

init([]) ->
    {ok, closed, []}.

handle_event(cast, trip, _, D) ->
    {next_state, {open, 1}, D, [{state_timeout, 100, probe}]};
handle_event(state_timeout, probe, {open, _}, D) ->
    {next_state, half_open, D, [{next_event, internal, probe}]};
handle_event(internal, probe, half_open, _) ->
    {next_state, closed, cb_router:backends()};
handle_event({call, F}, allowed, St, _) ->
    {keep_state_and_data, {reply, F, St =:= closed}}.

