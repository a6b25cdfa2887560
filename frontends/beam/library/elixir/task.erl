%% Tasks. The reference of one is that of its monitor, and tags its answer.
-module('Elixir.Task').
-include("library_model.hrl").

-export([start/1, start/3, start_link/1, start_link/3, child_spec/1, async/1, async/3, '$async'/2,
         completed/1, await/1, await/2, await_many/1, await_many/2, yield/1, yield/2, yield_many/1,
         yield_many/2, shutdown/1, shutdown/2, ignore/1, async_stream/2, async_stream/3, async_stream/4,
         async_stream/5, '$stream'/3]).

start(Fun) -> {ok, proc_lib:spawn(Fun)}.
start(M, F, Args) -> {ok, proc_lib:spawn(M, F, Args)}.
start_link(Fun) -> {ok, proc_lib:spawn_link(Fun)}.
start_link(M, F, Args) -> {ok, proc_lib:spawn_link(M, F, Args)}.

child_spec(Fun) -> #{id => ?MODULE, start => {?MODULE, start_link, [Fun]}, restart => temporary}.

async(Fun) ->
    Parent = self(),
    '$async'(fun() -> '$prim':local_put('$ancestors', [Parent]), Fun() end, true).
async(M, F, Args) -> async(fun() -> apply(M, F, Args) end).

'$async'(Fun, Linked) ->
    {Owner, Ref} = {self(), '$prim':new_reference()},
    Answer = fun() ->
        '$prim':local_put('$callers', [Owner]),
        '$prim':send(Owner, {Ref, Fun()})
    end,
    task('$prim':spawn(fun() -> erlang:'$run'(Answer) end, Linked, Ref, {'DOWN', Ref, process}), Ref).

completed(Result) ->
    Ref = '$prim':new_reference(),
    '$prim':send(self(), {Ref, Result}),
    task(nil, Ref).

await(Task) -> await(Task, 5000).
await(Task, Timeout) ->
    case yield(Task, Timeout) of
        {ok, Reply} -> Reply;
        {exit, Reason} -> exit({Reason, {?MODULE, await, []}});
        nil ->
            erlang:demonitor(map_get(ref, Task), [flush]),
            exit({timeout, {?MODULE, await, []}})
    end.

await_many(Tasks) -> await_many(Tasks, 5000).
await_many(Tasks, Timeout) -> [await(Task, Timeout) || Task <- Tasks].

yield(Task) -> yield(Task, 5000).
yield(Task, _) when ?UNKNOWN(Task) -> {ok, '$prim':unknown()};
yield(#{pid := Pid, ref := Ref}, _) when ?IS(Pid, nil) -> left(Ref);
yield(#{pid := Pid, ref := Ref}, Timeout) ->
    case gen:'$await'(Pid, Ref, Timeout) of
        {reply, Reply} -> settled(Ref, {ok, Reply});
        {down, Reason} -> settled(Ref, {exit, Reason});
        _ -> nil
    end.

yield_many(Tasks) -> yield_many(Tasks, 5000).
yield_many(Tasks, Options) when not ?UNKNOWN(Options), is_list(Options) ->
    ?IS('Elixir.Keyword':'$option'(Options, limit, all), all) orelse ?CUT,
    Outcomes = yield_many(Tasks, 'Elixir.Keyword':'$option'(Options, timeout, 5000)),
    ?IS('Elixir.Keyword':'$option'(Options, on_timeout, nothing), kill_task)
        andalso [shutdown(Task, brutal_kill) || {Task, nil} <- Outcomes],
    Outcomes;
yield_many(Tasks, Timeout) -> [{Task, yield(Task, Timeout)} || Task <- Tasks].

shutdown(Task) -> shutdown(Task, 5000).
shutdown(Task, _) when ?UNKNOWN(Task) -> '$prim':unknown();
shutdown(#{pid := Pid, ref := Ref}, _) when ?IS(Pid, nil) -> left(Ref);
shutdown(#{pid := Pid, ref := Ref}, Patience) ->
    '$prim':unlink(Pid),
    case ?IS(Patience, brutal_kill) of
        true -> kill(Pid);
        false ->
            '$prim':signal(Pid, shutdown, abnormal),
            '$prim':join(Pid, Patience) =:= timeout andalso kill(Pid)
    end,
    settled(Ref, left(Ref)).

ignore(#{pid := Pid, ref := Ref}) ->
    ?IS(Pid, nil) orelse '$prim':unlink(Pid),
    settled(Ref, left(Ref)).

async_stream(Items, Fun) -> async_stream(Items, Fun, []).
async_stream(Items, Fun, Options) -> '$stream'(Items, fun(Item) -> async(fun() -> Fun(Item) end) end, Options).
async_stream(Items, M, F, Args) -> async_stream(Items, M, F, Args, []).
async_stream(Items, M, F, Args, Options) ->
    async_stream(Items, fun(Item) -> apply(M, F, [Item | Args]) end, Options).

%% Without a known limit all tasks run at once. Their results come in order.
'$stream'(Items, Start, Options) ->
    Room = case 'Elixir.Keyword':'$option'(Options, max_concurrency, all) of
        Limit when not ?UNKNOWN(Limit) -> Limit;
        _ -> all
    end,
    'Elixir.Stream':'$lazy'(fun() -> next_result(Items, [], Room, Start, Options) end).

%%% Internal

task(Pid, Ref) -> #{'__struct__' => ?MODULE, owner => self(), pid => Pid, ref => Ref, mfa => {erlang, apply, 2}}.

left(Ref) -> receive {Ref, Reply} -> {ok, Reply} after 0 -> nil end.

settled(Ref, Outcome) ->
    erlang:demonitor(Ref, [flush]),
    Outcome.

kill(Pid) ->
    '$prim':signal(Pid, killed, kill),
    '$prim':join(Pid, infinity).

next_result(Items, Running, Room, Start, Options) ->
    case {Room =/= 0 andalso 'Elixir.Stream':'$next'(Items), Running} of
        {{Item, Rest}, _} -> next_result(Rest, Running ++ [Start(Item)], plus(Room, -1), Start, Options);
        {_, []} -> done;
        {Next, [Task | Others]} ->
            Left = case Next of done -> []; _ -> Items end,
            Later = fun() -> next_result(Left, Others, plus(Room, 1), Start, Options) end,
            {result(Task, Options), 'Elixir.Stream':'$lazy'(Later)}
    end.

plus(all, _) -> all;
plus(Room, Change) -> Room + Change.

result(Task, Options) ->
    Kills = ?IS('Elixir.Keyword':'$option'(Options, on_timeout, exit), kill_task),
    case yield(Task, 'Elixir.Keyword':'$option'(Options, timeout, 5000)) of
        nil ->
            shutdown(Task, brutal_kill),
            Kills orelse exit({timeout, {'Elixir.Task.Supervised', stream, []}}),
            {exit, timeout};
        Outcome ->
            Outcome
    end.
