-module(hub_app).
-behaviour(application).

-export([start/2, stop/1]).

start(_, _) ->
    hub_sup:start_link().

stop(_State) ->
    ok.

