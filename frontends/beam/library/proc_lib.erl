%% Processes that know their parent, and starts that wait for an acknowledgement.
-module(proc_lib).
-include("library_model.hrl").

-export([spawn/1, spawn/2, spawn/3, spawn/4, spawn_link/1, spawn_link/2, spawn_link/3,
         spawn_link/4, spawn_opt/2, spawn_opt/3, spawn_opt/4, spawn_opt/5]).
-export([start/3, start/4, start/5, start_link/3, start_link/4, start_link/5, start_monitor/3,
         start_monitor/4, start_monitor/5, '$start'/3, '$parent'/0, init_ack/1, init_ack/2,
         init_fail/2, init_fail/3, hibernate/3, stop/1, stop/3, set_label/1]).

spawn(Fun) -> erlang:spawn(with_parent(Fun)).
spawn(Node, Fun) -> erlang:spawn(Node, with_parent(Fun)).
spawn(M, F, Args) -> erlang:spawn(with_parent(M, F, Args)).
spawn(Node, M, F, Args) -> erlang:spawn(Node, with_parent(M, F, Args)).

spawn_link(Fun) -> erlang:spawn_link(with_parent(Fun)).
spawn_link(Node, Fun) -> erlang:spawn_link(Node, with_parent(Fun)).
spawn_link(M, F, Args) -> erlang:spawn_link(with_parent(M, F, Args)).
spawn_link(Node, M, F, Args) -> erlang:spawn_link(Node, with_parent(M, F, Args)).

spawn_opt(Fun, Options) -> erlang:spawn_opt(with_parent(Fun), Options).
spawn_opt(Node, Fun, Options) -> erlang:spawn_opt(Node, with_parent(Fun), Options).
spawn_opt(M, F, Args, Options) -> erlang:spawn_opt(with_parent(M, F, Args), Options).
spawn_opt(Node, M, F, Args, Options) -> erlang:spawn_opt(Node, with_parent(M, F, Args), Options).

with_parent(Fun) ->
    Parent = self(),
    fun() ->
        '$prim':local_put('$ancestors', [Parent]),
        Fun()
    end.
with_parent(M, F, Args) ->
    Parent = self(),
    fun() ->
        '$prim':local_put('$ancestors', [Parent]),
        apply(M, F, Args)
    end.

'$parent'() ->
    case '$prim':local_get('$ancestors') of
        {ok, [Parent | _]} -> Parent;
        _ -> self()
    end.

start(M, F, Args) -> start(M, F, Args, infinity).
start(M, F, Args, Timeout) -> '$start'(with_parent(M, F, Args), nolink, Timeout).
start(M, F, Args, Timeout, Options) ->
    case '$options':value(link, Options, false) of
        true -> start_link(M, F, Args, Timeout);
        false -> start(M, F, Args, Timeout)
    end.

start_link(M, F, Args) -> start_link(M, F, Args, infinity).
start_link(M, F, Args, Timeout) ->
    {Pid, Outcome} = launch(with_parent(M, F, Args), true, Timeout),
    case Outcome of
        %% Release 25 watches the child only through the link, which a normal exit does not trip.
        {down, Reason} when ?IS(Reason, normal), ?RELEASE < 26 ->
            receive {'EXIT', Pid, _} -> {error, normal} after Timeout -> {error, timeout} end;
        _ ->
            result(Outcome, Pid)
    end.
start_link(M, F, Args, Timeout, _) -> start_link(M, F, Args, Timeout).

start_monitor(M, F, Args) -> start_monitor(M, F, Args, infinity).
start_monitor(M, F, Args, Timeout) -> '$start'(with_parent(M, F, Args), monitor, Timeout).
start_monitor(M, F, Args, Timeout, _) -> start_monitor(M, F, Args, Timeout).

'$start'(Fun, monitor, Timeout) ->
    {Pid, Outcome} = launch(Fun, false, Timeout),
    {result(Outcome, Pid), erlang:monitor(process, Pid)};
'$start'(Fun, Link, Timeout) ->
    {Pid, Outcome} = launch(Fun, Link =:= link, Timeout),
    result(Outcome, Pid).

launch(Fun, Linked, Timeout) ->
    Handle = '$prim':new_handle(),
    Starter = {self(), Handle},
    ?BEQUEATH(Leader),
    Root = fun() ->
        ?INHERIT(Leader),
        '$prim':local_put('$starter', Starter),
        erlang:'$run'(Fun)
    end,
    Pid = '$prim':spawn(Root, Linked),
    {Pid, '$prim':await(Pid, Handle, Timeout)}.

result({reply, Reply}, Pid) when ?UNKNOWN(Reply) -> {ok, Pid};
result({reply, Reply}, _) -> Reply;
result({down, Reason}, Pid) ->
    receive {'EXIT', Pid, _} -> ok after 0 -> ok end,
    {error, Reason};
result(timeout, Pid) ->
    '$prim':unlink(Pid),
    '$prim':signal(Pid, killed, kill),
    {error, timeout}.

init_ack(Reply) ->
    case '$prim':local_get('$starter') of
        {ok, {Starter, Handle}} ->
            '$prim':local_delete('$starter'),
            '$prim':send(Starter, {Handle, Reply}),
            ok;
        error ->
            ok
    end.
init_ack(_, Reply) -> init_ack(Reply).

init_fail(Reply, Exception) ->
    init_ack(Reply),
    erlang:raise(element(1, Exception), element(2, Exception), []).
init_fail(_, Reply, Exception) -> init_fail(Reply, Exception).

hibernate(M, F, Args) -> erlang:hibernate(M, F, Args).

stop(Process) -> gen:stop(Process).
stop(Process, Reason, Timeout) -> gen:stop(Process, Reason, Timeout).

set_label(_) -> ok.
