-module(hub_stats).
-behaviour(hub_host).

-export([on_publish/2]).

on_publish(M, N) ->
    {M, N}.

