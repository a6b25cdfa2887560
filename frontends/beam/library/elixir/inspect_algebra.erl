%% How an implementation of Inspect shows the parts of its struct.
-module('Elixir.Inspect.Algebra').

-ifdef(INSPECT).
-export([to_doc/2]).

to_doc(Value, Options) -> 'Elixir.Kernel':inspect(Value, Options).
-endif.
