-module(sf_cache).
-behaviour(gen_server).

-export([start_link/0, fetch/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

fetch(K) ->
    gen_server:call(?MODULE, {fetch, K}, infinity).
handle_call({fetch, K}, From, S) ->
    case maps:find(K, S) of
        {ok, {ready, V}} -> {reply, V, S};
        {ok, {loading, _Ws}} -> {noreply, S#{K := {loading, [From]}}};
        error ->
            Me = self(),
            spawn_link(fun() -> Me ! {loaded, K, sf_origin:load(K)} end),
            {noreply, S#{K => {loading, [From]}}}
    end.

handle_info({loaded, K, V}, S) ->
    {loading, Ws} = maps:get(K, S),
    [gen_server:reply(W, V) || W <- Ws],
    {noreply, S#{K := {ready, V}}}.

init([]) ->
    {ok, #{}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

