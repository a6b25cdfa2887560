-module(sc_catalog).
-behaviour(gen_server).

-export([start_link/0, add/1, compact/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

add(T) ->
    gen_server:call(?MODULE, {add, T}, infinity).
compact() ->
    sc_lock:with(fun() -> gen_server:call(?MODULE, compact, infinity) end).

init([]) ->
    {ok, []}.

handle_call({add, T}, _, S) ->
    {reply, ok, [T | S]};
handle_call(compact, _, S) ->
    {reply, ok, lists:usort(S)}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

