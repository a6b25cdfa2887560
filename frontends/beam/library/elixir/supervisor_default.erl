%% The callback module of a supervisor that has none of its own.
-module('Elixir.Supervisor.Default').

-export([init/1]).

init(Result) -> Result.
