%% An agent is a gen_server that runs the funs which it is sent.
-module('Elixir.Agent').
-include("library_model.hrl").

-export([start/1, start/2, start/3, start/4, start_link/1, start_link/2, start_link/3, start_link/4,
         child_spec/1, get/2, get/3, get/4, get/5, update/2, update/3, update/4, update/5,
         get_and_update/2, get_and_update/3, get_and_update/4, get_and_update/5, cast/2, cast/4, stop/1,
         stop/2, stop/3, init/1, handle_call/3, handle_cast/2]).

start(Fun) -> start(Fun, []).
start(Fun, Options) -> gen_server:start('Elixir.GenServer':'$name'(Options), ?MODULE, Fun, Options).
start(M, F, Args) -> start(M, F, Args, []).
start(M, F, Args, Options) -> start(fun() -> apply(M, F, Args) end, Options).
start_link(Fun) -> start_link(Fun, []).
start_link(Fun, Options) -> gen_server:start_link('Elixir.GenServer':'$name'(Options), ?MODULE, Fun, Options).
start_link(M, F, Args) -> start_link(M, F, Args, []).
start_link(M, F, Args, Options) -> start_link(fun() -> apply(M, F, Args) end, Options).

child_spec(Fun) -> #{id => ?MODULE, start => {?MODULE, start_link, [Fun]}}.

get(Agent, Fun) -> get(Agent, Fun, 5000).
get(Agent, Fun, Timeout) -> 'Elixir.GenServer':call(Agent, {get, Fun}, Timeout).
get(Agent, M, F, Args) -> get(Agent, on_state(M, F, Args), 5000).
get(Agent, M, F, Args, Timeout) -> get(Agent, on_state(M, F, Args), Timeout).

update(Agent, Fun) -> update(Agent, Fun, 5000).
update(Agent, Fun, Timeout) -> 'Elixir.GenServer':call(Agent, {update, Fun}, Timeout).
update(Agent, M, F, Args) -> update(Agent, on_state(M, F, Args), 5000).
update(Agent, M, F, Args, Timeout) -> update(Agent, on_state(M, F, Args), Timeout).

get_and_update(Agent, Fun) -> get_and_update(Agent, Fun, 5000).
get_and_update(Agent, Fun, Timeout) -> 'Elixir.GenServer':call(Agent, {get_and_update, Fun}, Timeout).
get_and_update(Agent, M, F, Args) -> get_and_update(Agent, on_state(M, F, Args), 5000).
get_and_update(Agent, M, F, Args, Timeout) -> get_and_update(Agent, on_state(M, F, Args), Timeout).

cast(Agent, Fun) -> 'Elixir.GenServer':cast(Agent, {cast, Fun}).
cast(Agent, M, F, Args) -> cast(Agent, on_state(M, F, Args)).

stop(Agent) -> 'Elixir.GenServer':stop(Agent).
stop(Agent, Reason) -> 'Elixir.GenServer':stop(Agent, Reason).
stop(Agent, Reason, Timeout) -> 'Elixir.GenServer':stop(Agent, Reason, Timeout).

init(Fun) -> {ok, Fun()}.

handle_call({get, Fun}, _, State) -> {reply, Fun(State), State};
handle_call({update, Fun}, _, State) -> {reply, ok, Fun(State)};
handle_call({get_and_update, Fun}, _, State) ->
    {Reply, Next} = Fun(State),
    {reply, Reply, Next}.

handle_cast({cast, Fun}, State) -> {noreply, Fun(State)}.

%%% Internal

on_state(M, F, Args) -> fun(State) -> apply(M, F, [State | Args]) end.
