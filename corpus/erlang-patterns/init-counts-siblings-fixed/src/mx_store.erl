-module(mx_store).
-behaviour(gen_server).

-export([start_link/0, bump/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

bump(K) ->
    gen_server:cast(?MODULE, {bump, K}).

handle_cast({bump, K}, S) ->
    {noreply, maps:update_with(K, fun(N) -> N + 1 end, 1, S)}.

init([]) ->
    {ok, #{}}.

handle_call(_Req, _From, S) ->
    {reply, {error, unknown}, S}.

handle_info(_Info, S) ->
    {noreply, S}.

