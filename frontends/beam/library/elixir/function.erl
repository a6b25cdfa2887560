%% Function.
-module('Elixir.Function').
-include("library_model.hrl").

-export([identity/1, capture/3]).

identity(Value) -> Value.
capture(M, F, Arity) -> erlang:make_fun(M, F, Arity).
