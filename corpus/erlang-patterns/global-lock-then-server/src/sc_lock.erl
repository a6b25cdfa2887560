-module(sc_lock).

-export([with/1]).

with(F) ->
    global:trans({schema, self()}, F, [node()]).
