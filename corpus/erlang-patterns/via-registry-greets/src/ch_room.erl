-module(ch_room).
-behaviour(gen_server).

-export([open/1, topic/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

open(N) ->
    gen_server:start({via, ch_reg, N}, ?MODULE, N, []).

topic(N) ->
    gen_server:call({via, ch_reg, N}, topic).

init(N) ->
    {ok, #{topic => N}}.

handle_call(topic, _, S) ->
    {reply, maps:get(topic, S), S}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

