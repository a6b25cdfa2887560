%% Transactions, whose fun runs in the caller. Tables and their locks are not followed.
-module(mnesia).
-include("library_model.hrl").

-export([transaction/1, transaction/2, transaction/3, sync_transaction/1, sync_transaction/2,
         sync_transaction/3, activity/2, activity/3, activity/4, async_dirty/1, async_dirty/2,
         sync_dirty/1, sync_dirty/2, ets/1, ets/2, abort/1, foldl/3, foldl/4, foldr/3, foldr/4]).

transaction(Fun) ->
    try {atomic, Fun()}
    catch
        exit:Reason when ?UNKNOWN(Reason) -> {aborted, Reason};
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

activity(_, Fun) -> Fun().
activity(_, Fun, Args) when ?UNKNOWN(Args); is_list(Args) -> apply(Fun, Args);
activity(_, Fun, _AccessModule) -> Fun().
activity(_, Fun, Args, _AccessModule) -> apply(Fun, Args).

async_dirty(Fun) -> Fun().
async_dirty(Fun, Args) -> apply(Fun, Args).
sync_dirty(Fun) -> Fun().
sync_dirty(Fun, Args) -> apply(Fun, Args).
ets(Fun) -> Fun().
ets(Fun, Args) -> apply(Fun, Args).

abort(Reason) -> exit({aborted, Reason}).

foldl(Fun, Acc, _) -> lists:foldl(Fun, Acc, '$prim':unknown()).
foldl(Fun, Acc, Table, _) -> foldl(Fun, Acc, Table).
foldr(Fun, Acc, Table) -> foldl(Fun, Acc, Table).
foldr(Fun, Acc, Table, _) -> foldl(Fun, Acc, Table).
