-module(al_pager).
-behaviour(gen_event).

-export([init/1, handle_event/2, handle_call/2]).

-record(st, {left, sent = []}).

init([Q]) ->
    {ok, #st{left = Q}}.

handle_event({alarm, _}, S = #st{left = 0}) ->
    al_bus:unsubscribe(?MODULE),
    {ok, S};
handle_event({alarm, A}, S = #st{left = N, sent = L}) ->
    io:format("page: ~p~n", [A]),
    {ok, S#st{left = N - 1, sent = [A | L]}};
handle_event(_, S) ->
    {ok, S}.

handle_call(_Req, S) ->
    {ok, ok, S}.

