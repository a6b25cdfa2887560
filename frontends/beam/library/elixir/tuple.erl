%% Tuple.
-module('Elixir.Tuple').
-include("library_model.hrl").

-export([to_list/1, append/2]).

to_list(Tuple) -> tuple_to_list(Tuple).
append(Tuple, Value) -> erlang:append_element(Tuple, Value).
