%% GenServer, whose process is a gen_server.
-module('Elixir.GenServer').
-include("library_model.hrl").

-export([start/2, start/3, start_link/2, start_link/3, stop/1, stop/2, stop/3, call/2, call/3, cast/2,
         reply/2, abcast/2, abcast/3, multi_call/2, multi_call/3, multi_call/4, whereis/1, '$name'/1]).

start(Mod, Arg) -> gen_server:start(Mod, Arg, []).
start(Mod, Arg, Options) -> gen_server:start('$name'(Options), Mod, Arg, Options).
start_link(Mod, Arg) -> gen_server:start_link(Mod, Arg, []).
start_link(Mod, Arg, Options) -> gen_server:start_link('$name'(Options), Mod, Arg, Options).

stop(Server) -> stop(Server, normal, infinity).
stop(Server, Reason) -> stop(Server, Reason, infinity).
stop(Server, _, _) when ?IS(Server, nil) -> exit({noproc, {'Elixir.GenServer', stop, []}});
stop(Server, Reason, Timeout) -> gen:stop(Server, Reason, Timeout).

call(Server, Request) -> call(Server, Request, 5000).
call(Server, _, _) when ?IS(Server, nil) -> exit({noproc, {'Elixir.GenServer', call, []}});
call(Server, Request, Timeout) ->
    gen:'$call'({'Elixir.GenServer', call}, Server, '$gen_call', Request, Timeout).

cast(Server, _) when ?IS(Server, nil) -> ok;
cast(Server, Request) -> gen_server:cast(Server, Request).

reply(From, Reply) -> gen:reply(From, Reply).

abcast(Name, Request) -> gen_server:abcast(Name, Request).
abcast(Nodes, Name, Request) -> gen_server:abcast(Nodes, Name, Request).

multi_call(Name, Request) -> gen_server:multi_call(Name, Request).
multi_call(Nodes, Name, Request) -> gen_server:multi_call(Nodes, Name, Request).
multi_call(Nodes, Name, Request, Timeout) -> gen_server:multi_call(Nodes, Name, Request, Timeout).

whereis(Server) when ?IS(Server, nil) -> nil;
whereis(Server) -> 'Elixir.Process':'$or_nil'(gen:'$where'(Server, undefined)).

%% The name in the options of a start, as OTP writes it.
'$name'(Options) ->
    case 'Elixir.Keyword':'$option'(Options, name, nil) of
        Name when ?UNKNOWN(Name) -> {local, Name};
        nil -> anonymous;
        {global, _} = Name -> Name;
        {via, _, _} = Name ->
            ?IF_CLOSED('Elixir.Registry':'$expect'(element(3, Name)), ok),
            Name;
        Name -> {local, Name}
    end.
