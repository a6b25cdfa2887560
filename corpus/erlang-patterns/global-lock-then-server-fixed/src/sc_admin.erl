-module(sc_admin).

-export([migrate/1]).

migrate(Tabs) ->
    sc_lock:with(fun() -> sc_catalog:add(Tabs) end).

