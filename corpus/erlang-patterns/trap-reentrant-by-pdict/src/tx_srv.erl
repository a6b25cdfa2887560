-module(tx_srv).
-behaviour(gen_server).

-export([start_link/0, run/1, depth/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

run(F) ->
    case get(in_tx) of true -> F(); _ -> gen_server:call(?MODULE, {run, F}, infinity) end.

depth() ->
    case whereis(?MODULE) =:= self() of true -> 1; false -> gen_server:call(?MODULE, depth) end.

handle_call(depth, _, S) ->
    {reply, 0, S};
handle_call({run, F}, _, S) ->
    put(in_tx, true),
    R = try F() catch C:E -> {C, E} after erase(in_tx) end,
    {reply, R, S}.

init([]) ->
    {ok, #{}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

