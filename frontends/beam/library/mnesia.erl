%% Transactions, whose fun runs in the caller. Tables and their locks are followed in a closed program.
-module(mnesia).
-include("library_model.hrl").

-export([transaction/1, transaction/2, transaction/3, sync_transaction/1, sync_transaction/2,
         sync_transaction/3, activity/2, activity/3, activity/4, async_dirty/1, async_dirty/2,
         sync_dirty/1, sync_dirty/2, ets/1, ets/2, abort/1, foldl/3, foldl/4, foldr/3, foldr/4]).
-ifdef(CLOSED).
-export([start/0, create_schema/1, create_table/2, wait_for_tables/2, is_transaction/0, read/1,
         read/2, read/3, wread/1, write/1, write/3, delete/1, delete/3, lock/2, read_lock_table/1,
         write_lock_table/1, all_keys/1, match_object/1, match_object/3, select/2, select/3,
         dirty_read/1, dirty_read/2, dirty_write/1, dirty_write/2, dirty_delete/1, dirty_delete/2]).
-endif.

transaction(Fun) ->
    try {atomic, ?IF_CLOSED(isolated(Fun), Fun())}
    catch
        exit:Reason when ?UNKNOWN(Reason) -> {aborted, Reason};
        %% Only the outermost transaction starts again.
        exit:{aborted, Why} = Restart when ?IS(Why, '$restart') -> exit(Restart);
        exit:{aborted, _} = Aborted -> Aborted;
        exit:Reason -> {aborted, Reason};
        error:Reason -> {aborted, {Reason, []}};
        throw:Value -> {aborted, {throw, Value}}
    end.
transaction(Fun, Args) when ?UNKNOWN(Args); is_list(Args) -> transaction(fun() -> apply(Fun, Args) end);
transaction(Fun, _Retries) -> transaction(Fun).
transaction(Fun, Args, _Retries) -> transaction(Fun, Args).

sync_transaction(Fun) -> transaction(Fun).
sync_transaction(Fun, Args) -> transaction(Fun, Args).
sync_transaction(Fun, Args, _Retries) -> transaction(Fun, Args).

activity(Kind, Fun) -> ?IF_CLOSED(within(Kind, Fun), Fun()).
activity(Kind, Fun, Args) when ?UNKNOWN(Args); is_list(Args) ->
    ?IF_CLOSED(within(Kind, fun() -> apply(Fun, Args) end), apply(Fun, Args));
activity(Kind, Fun, _AccessModule) -> ?GAP, activity(Kind, Fun).
activity(Kind, Fun, Args, _AccessModule) -> ?GAP, activity(Kind, Fun, Args).

async_dirty(Fun) -> activity(async_dirty, Fun).
async_dirty(Fun, Args) -> activity(async_dirty, Fun, Args).
sync_dirty(Fun) -> async_dirty(Fun).
sync_dirty(Fun, Args) -> async_dirty(Fun, Args).
ets(Fun) -> async_dirty(Fun).
ets(Fun, Args) -> async_dirty(Fun, Args).

abort(Reason) -> exit({aborted, Reason}).

foldl(Fun, Acc, Table) -> foldl(Fun, Acc, Table, read).
foldl(Fun, Acc, Table, Kind) -> lists:foldl(Fun, Acc, ?IF_CLOSED(all_rows(Table, Kind), '$prim':unknown())).
foldr(Fun, Acc, Table) -> foldl(Fun, Acc, Table).
foldr(Fun, Acc, Table, Kind) -> foldl(Fun, Acc, Table, Kind).

-ifdef(CLOSED).
%% Maps {Table} to its type, and {Table, Key} to its rows.
-define(ROWS, '$mnesia_rows').
%% In the dictionary: `dirty`, or the {Item, Rows} that the transaction has written, newest first.
-define(ACTIVITY, '$mnesia_activity').

start() -> ok.
create_schema(_) -> ok.
wait_for_tables(Tables, _) ->
    [?GAP || Table <- Tables, stored({Table}) =:= []],
    ok.

create_table(Table, Options) ->
    case stored({Table}) of
        [] ->
            store({Table}, ['$options':value(type, Options, set)]),
            {atomic, ok};
        _ ->
            {aborted, {already_exists, Table}}
    end.

stored(Item) ->
    case '$prim':store_get(?ROWS, Item) of
        {ok, Rows} -> Rows;
        _ -> []
    end.

store(Item, Rows) ->
    '$prim':store_put(?ROWS, Item, Rows),
    ok.

%% A table that this run did not make may be on disk.
type(Table) ->
    case stored({Table}) of
        [Type] -> Type;
        [] -> ?GAP, set
    end.

%%% Activities

is_transaction() -> is_list(get(?ACTIVITY)).

within(Kind, Fun) when Kind =:= async_dirty; Kind =:= sync_dirty; Kind =:= ets ->
    case get(?ACTIVITY) of
        undefined ->
            put(?ACTIVITY, dirty),
            try Fun() after erase(?ACTIVITY) end;
        _ ->
            Fun()
    end;
within(_, Fun) ->
    case transaction(Fun) of
        {atomic, Result} -> Result;
        Aborted -> exit(Aborted)
    end.

isolated(Fun) ->
    case get(?ACTIVITY) of
        Outer when is_list(Outer) ->
            try Fun()
            catch Class:Reason -> put(?ACTIVITY, Outer), erlang:raise(Class, Reason, [])
            end;
        Outer ->
            '$mnesia_locks':enter(),
            try attempt(Fun)
            after put(?ACTIVITY, Outer), '$mnesia_locks':leave()
            end
    end.

attempt(Fun) ->
    put(?ACTIVITY, []),
    try Fun() of
        Result ->
            [store(Item, Rows) || {Item, Rows} <- lists:reverse(get(?ACTIVITY))],
            Result
    catch
        exit:{aborted, Reason} when ?IS(Reason, '$restart') -> attempt(Fun)
    end.

take(Item, Kind) ->
    case get(?ACTIVITY) of
        undefined -> abort(no_transaction);
        dirty -> ok;
        _ -> '$mnesia_locks':lock(Item, Kind)
    end.

lock({record, Table, Key}, Kind) -> take({Table, Key}, Kind), rows({Table, Key});
lock({table, Table}, Kind) -> take({Table}, Kind), [node()];
lock({global, Key, Nodes}, Kind) -> take({'$global', Key}, Kind), Nodes.
read_lock_table(Table) -> take({Table}, read).
write_lock_table(Table) -> take({Table}, write).

%%% Rows

written() ->
    case get(?ACTIVITY) of
        Writes when is_list(Writes) -> Writes;
        _ -> []
    end.

rows({Table, _} = Item) ->
    type(Table) =:= ordered_set andalso ?COMPARED(Item),
    latest(Item, written()).

latest(Item, [{Item, Rows} | _]) -> Rows;
latest(Item, [_ | Writes]) -> latest(Item, Writes);
latest(Item, []) -> stored(Item).

set(Item, Rows) ->
    case get(?ACTIVITY) of
        dirty -> store(Item, Rows);
        Writes -> put(?ACTIVITY, [{Item, Rows} | Writes]), ok
    end.

with_row(Table, Row, Rows) ->
    case type(Table) of
        bag -> lists:delete(Row, Rows) ++ [Row];
        _ -> [Row]
    end.

read({Table, Key}) -> read(Table, Key, read).
read(Table, Key) -> read(Table, Key, read).
read(Table, Key, Kind) -> lock({record, Table, Key}, Kind).
wread({Table, Key}) -> read(Table, Key, write).

write(Row) -> write(element(1, Row), Row, write).
write(Table, Row, _) ->
    Key = element(2, Row),
    set({Table, Key}, with_row(Table, Row, read(Table, Key, write))).

delete({Table, Key}) -> delete(Table, Key, write).
delete(Table, Key, _) ->
    read(Table, Key, write),
    set({Table, Key}, []).

all_rows(Table, Kind) ->
    take({Table}, Kind),
    type(Table),
    Items = lists:usort([Item || {{Own, _} = Item, _} <- written() ++ '$prim':store_all(?ROWS), Own =:= Table]),
    lists:append([rows(Item) || Item <- Items]).

all_keys(Table) -> lists:usort([element(2, Row) || Row <- all_rows(Table, read)]).
match_object(Pattern) -> match_object(element(1, Pattern), Pattern, read).
%% With a key in the pattern, only that is locked.
match_object(Table, Pattern, Kind) ->
    case element(2, Pattern) of
        '_' -> '$match_spec':filter(Pattern, all_rows(Table, Kind));
        Key -> ?GAP, '$match_spec':filter(Pattern, read(Table, Key, Kind))
    end.
select(Table, Spec) -> select(Table, Spec, read).
select(Table, Spec, Kind) -> '$match_spec':run(Spec, all_rows(Table, Kind)).

dirty_read({Table, Key}) -> dirty_read(Table, Key).
dirty_read(Table, Key) -> type(Table), stored({Table, Key}).
dirty_write(Row) -> dirty_write(element(1, Row), Row).
dirty_write(Table, Row) ->
    Item = {Table, element(2, Row)},
    store(Item, with_row(Table, Row, stored(Item))).
dirty_delete({Table, Key}) -> dirty_delete(Table, Key).
dirty_delete(Table, Key) -> store({Table, Key}, []).
-endif.
