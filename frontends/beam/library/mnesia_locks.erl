%% The locks of transactions. In a conflict the older one waits, and the younger gives way.
-module('$mnesia_locks').
-include("library_model.hrl").

-export([enter/0, lock/2, leave/0]).

-atomic([enter/0, acquire/2, leave/0]).

%% Has {Transactions, Locks, Waiters}: processes from the oldest on, each {Item, Kind, Process},
%% and reply handles. An item is {Table} or {Table, Key}.
-define(LOCKS, '$mnesia_lock_table').

state() ->
    '$prim':yield(?LOCKS),
    case '$prim':store_get(?LOCKS, state) of
        {ok, State} -> State;
        _ -> {[], [], []}
    end.

enter() ->
    {Transactions, Locks, Waiters} = state(),
    '$prim':store_put(?LOCKS, state, {Transactions ++ [self()], Locks, Waiters}).

lock(Item, Kind) ->
    case acquire(Item, Kind) of
        granted ->
            ok;
        {wait, Holder, Handle} ->
            '$prim':await(Holder, Handle, infinity),
            lock(Item, Kind);
        {give_way, Holder, Handle} ->
            '$prim':await(Holder, Handle, infinity),
            exit({aborted, '$restart'})
    end.

acquire(Item, Kind) ->
    {Transactions, Locks, Waiters} = state(),
    Rivals = [Pid || {Other, Held, Pid} <- Locks, Pid =/= self(), Kind =/= read orelse Held =/= read,
                     overlap(Item, Other), '$prim':is_alive(Pid)],
    case [Pid || Pid <- Transactions, Pid =:= self() orelse lists:member(Pid, Rivals)] of
        _ when Rivals =:= [] ->
            Lock = {Item, Kind, self()},
            '$prim':store_put(?LOCKS, state, {Transactions, [Lock | lists:delete(Lock, Locks)], Waiters}),
            granted;
        [Oldest | _] when Oldest =:= self() ->
            Handle = '$prim':new_handle(),
            '$prim':store_put(?LOCKS, state, {Transactions, Locks, [{self(), Handle, hd(Rivals)} | Waiters]}),
            {wait, hd(Rivals), Handle};
        [Oldest | _] ->
            Handle = '$prim':new_handle(),
            let_go(Transactions, Locks, [{self(), Handle, Oldest} | Waiters]),
            {give_way, Oldest, Handle}
    end.

overlap({Table, Key}, {Other, OtherKey}) -> Table =:= Other andalso Key =:= OtherKey;
overlap(Item, Other) -> element(1, Item) =:= element(1, Other).

leave() ->
    {Transactions, Locks, Waiters} = state(),
    let_go(lists:delete(self(), Transactions), Locks, Waiters).

let_go(Transactions, Locks, Waiters) ->
    Others = [Lock || {_, _, Pid} = Lock <- Locks, Pid =/= self()],
    Waiting = [Waiter || {_, _, Holder} = Waiter <- Waiters, Holder =/= self()],
    '$prim':store_put(?LOCKS, state, {Transactions, Others, Waiting}),
    [gen:reply({Pid, Handle}, retry) || {Pid, Handle, Holder} <- Waiters, Holder =:= self()].
