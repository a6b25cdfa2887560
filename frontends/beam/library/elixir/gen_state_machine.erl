%% The GenStateMachine package, whose process is a gen_statem.
-module('Elixir.GenStateMachine').
-include("library_model.hrl").

-export([start/2, start/3, start_link/2, start_link/3, stop/1, stop/2, stop/3, call/2, call/3, cast/2,
         reply/1, reply/2]).

start(Mod, Arg) -> start(Mod, Arg, []).
start(Mod, Arg, Options) -> gen_statem:start('Elixir.GenServer':'$name'(Options), Mod, Arg, Options).
start_link(Mod, Arg) -> start_link(Mod, Arg, []).
start_link(Mod, Arg, Options) -> gen_statem:start_link('Elixir.GenServer':'$name'(Options), Mod, Arg, Options).

stop(Server) -> gen:stop(Server, normal, infinity).
stop(Server, Reason) -> gen:stop(Server, Reason, infinity).
stop(Server, Reason, Timeout) -> gen:stop(Server, Reason, Timeout).

call(Server, Request) -> gen_statem:call(Server, Request).
call(Server, Request, Timeout) -> gen_statem:call(Server, Request, Timeout).
cast(Server, Request) -> gen_statem:cast(Server, Request).
reply(Replies) -> gen_statem:reply(Replies).
reply(From, Reply) -> gen:reply(From, Reply).
