%% The digits of an integer.
-module('Elixir.Integer').
-include("library_model.hrl").

-export([to_string/1]).

to_string(Integer) -> erlang:integer_to_binary(Integer).
