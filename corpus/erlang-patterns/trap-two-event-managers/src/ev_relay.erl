-module(ev_relay).
-behaviour(gen_event).

-export([init/1, handle_event/2, handle_call/2]).

handle_event(E, S = #{up := none}) ->
    {ok, S#{last := E}};
handle_event(E, S = #{up := Up}) ->
    gen_event:sync_notify(Up, E), {ok, S}.

handle_call(last, S) ->
    {ok, maps:get(last, S), S}.

init(A) ->
    {ok, A}.

