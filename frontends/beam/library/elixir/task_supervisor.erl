%% A supervisor of tasks. It runs no code of theirs, so the caller starts each and hands it over.
-module('Elixir.Task.Supervisor').
-include("library_model.hrl").

-export([start_link/0, start_link/1, child_spec/1, async/2, async/3, async/4, async/5, async_nolink/2,
         async_nolink/3, async_nolink/4, async_nolink/5, async_stream/3, async_stream/4, async_stream/5,
         async_stream/6, async_stream_nolink/3, async_stream_nolink/4, async_stream_nolink/5,
         async_stream_nolink/6, start_child/2, start_child/3, start_child/4, start_child/5,
         terminate_child/2, children/1]).

start_link() -> start_link([]).
start_link(Options) -> 'Elixir.DynamicSupervisor':start_link(Options).

child_spec(Options) -> 'Elixir.DynamicSupervisor':child_spec(Options).

async(Sup, Fun) -> async(Sup, Fun, []).
async(Sup, Fun, Options) -> supervised(Sup, Fun, true, Options).
async(Sup, M, F, Args) -> async(Sup, M, F, Args, []).
async(Sup, M, F, Args, Options) -> async(Sup, fun() -> apply(M, F, Args) end, Options).

async_nolink(Sup, Fun) -> async_nolink(Sup, Fun, []).
async_nolink(Sup, Fun, Options) -> supervised(Sup, Fun, false, Options).
async_nolink(Sup, M, F, Args) -> async_nolink(Sup, M, F, Args, []).
async_nolink(Sup, M, F, Args, Options) -> async_nolink(Sup, fun() -> apply(M, F, Args) end, Options).

async_stream(Sup, Items, Fun) -> async_stream(Sup, Items, Fun, []).
async_stream(Sup, Items, Fun, Options) -> stream(Sup, Items, Fun, true, Options).
async_stream(Sup, Items, M, F, Args) -> async_stream(Sup, Items, M, F, Args, []).
async_stream(Sup, Items, M, F, Args, Options) ->
    stream(Sup, Items, fun(Item) -> apply(M, F, [Item | Args]) end, true, Options).

async_stream_nolink(Sup, Items, Fun) -> async_stream_nolink(Sup, Items, Fun, []).
async_stream_nolink(Sup, Items, Fun, Options) -> stream(Sup, Items, Fun, false, Options).
async_stream_nolink(Sup, Items, M, F, Args) -> async_stream_nolink(Sup, Items, M, F, Args, []).
async_stream_nolink(Sup, Items, M, F, Args, Options) ->
    stream(Sup, Items, fun(Item) -> apply(M, F, [Item | Args]) end, false, Options).

start_child(Sup, Fun) -> start_child(Sup, Fun, []).
start_child(Sup, Fun, Options) ->
    ?IS('Elixir.Keyword':'$option'(Options, restart, temporary), temporary) orelse ?CUT,
    Pid = proc_lib:spawn(Fun),
    hand_over(Sup, Pid, Options),
    {ok, Pid}.
start_child(Sup, M, F, Args) -> start_child(Sup, M, F, Args, []).
start_child(Sup, M, F, Args, Options) -> start_child(Sup, fun() -> apply(M, F, Args) end, Options).

terminate_child(Sup, Pid) -> 'Elixir.DynamicSupervisor':terminate_child(Sup, Pid).

children(Sup) -> [Pid || {_, Pid, _, _} <- supervisor:which_children(Sup)].

%%% Internal

supervised(Sup, Fun, Linked, Options) ->
    Task = 'Elixir.Task':'$async'(Fun, Linked),
    hand_over(Sup, map_get(pid, Task), Options),
    Task.

hand_over(Sup, Pid, Options) ->
    supervisor:'$adopt'(Sup, Pid, 'Elixir.Keyword':'$option'(Options, shutdown, 5000)).

stream(Sup, Items, Fun, Linked, Options) ->
    Start = fun(Item) -> supervised(Sup, fun() -> Fun(Item) end, Linked, Options) end,
    'Elixir.Task':'$stream'(Items, Start, Options).
