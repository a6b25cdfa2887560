-module(er_client).
-behaviour(gen_server).

-export([start_link/0, value/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

value() ->
    gen_server:call(?MODULE, describe).

init([]) ->
    {ok, new, 0}.

handle_info(timeout, new) ->
    ok = gen_server:call(er_hub, join), {noreply, joined};
handle_info(_, S) ->
    {noreply, S}.

handle_call(describe, _, S) ->
    {reply, S, S}.

handle_cast(_Msg, S) ->
    {noreply, S}.

