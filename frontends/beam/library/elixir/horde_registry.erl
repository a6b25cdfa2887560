%% The registry of the Horde package, on one node.
-module('Elixir.Horde.Registry').

-export([child_spec/1, start_link/1, register/3, unregister/2, lookup/2, dispatch/3, update_value/3]).

child_spec(Options) -> 'Elixir.Registry':child_spec(Options).
start_link(Options) -> 'Elixir.Registry':start_link(Options).

register(Registry, Key, Value) -> 'Elixir.Registry':register(Registry, Key, Value).
unregister(Registry, Key) -> 'Elixir.Registry':unregister(Registry, Key).
lookup(Registry, Key) -> 'Elixir.Registry':lookup(Registry, Key).
dispatch(Registry, Key, Callback) -> 'Elixir.Registry':dispatch(Registry, Key, Callback).
update_value(Registry, Key, Fun) -> 'Elixir.Registry':update_value(Registry, Key, Fun).
