%% The child specs of Elixir before 1.5.
-module('Elixir.Supervisor.Spec').
-include("library_model.hrl").

-export([worker/2, worker/3, supervisor/2, supervisor/3, supervise/2]).

worker(Mod, Args) -> worker(Mod, Args, []).
worker(Mod, Args, Options) -> child(worker, 5000, Mod, Args, Options).
supervisor(Mod, Args) -> supervisor(Mod, Args, []).
supervisor(Mod, Args, Options) -> child(supervisor, infinity, Mod, Args, Options).

supervise(Children, Options) -> 'Elixir.Supervisor':init(Children, Options).

%%% Internal

child(Type, Shutdown, Mod, Args, Options) ->
    {'Elixir.Keyword':'$option'(Options, id, Mod),
     {Mod, 'Elixir.Keyword':'$option'(Options, function, start_link), Args},
     'Elixir.Keyword':'$option'(Options, restart, permanent),
     'Elixir.Keyword':'$option'(Options, shutdown, Shutdown), Type, [Mod]}.
