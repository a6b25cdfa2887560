-module(hub_stats).
-behaviour(hub_host).

-export([on_publish/2]).

on_publish(M, _N) ->
    {M, hub_host:count()}.

