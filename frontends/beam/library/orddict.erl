%% Sorted lists of pairs. Programs also treat them as lists, so they cannot be maps.
-module(orddict).
-include("library_model.hrl").

-export([new/0, is_empty/1, size/1, to_list/1, from_list/1, is_key/2, find/2, fetch/2,
         fetch_keys/1, store/3, erase/2, take/2, append/3, append_list/3, update/3, update/4,
         update_counter/3, fold/3, map/2, filter/2, merge/3]).

new() -> [].
is_empty(Dict) -> Dict =:= [].
size(Dict) -> length(Dict).
to_list(Dict) -> Dict.

from_list(Pairs) when ?UNKNOWN(Pairs) -> Pairs;
from_list(Pairs) -> lists:foldl(fun({Key, Value}, Dict) -> store(Key, Value, Dict) end, [], Pairs).

is_key(Key, Dict) -> lists:keymember(Key, 1, Dict).

find(Key, Dict) ->
    case lists:keyfind(Key, 1, Dict) of
        false -> error;
        Pair -> {ok, element(2, Pair)}
    end.

fetch(Key, Dict) ->
    {_, Value} = lists:keyfind(Key, 1, Dict),
    Value.

fetch_keys(Dict) when ?UNKNOWN(Dict) -> '$prim':opaque(keys, Dict);
fetch_keys(Dict) -> [Key || {Key, _} <- Dict].

store(Key, Value, Dict) -> insert({Key, Value}, lists:keydelete(Key, 1, Dict)).

%% Unknown keys stay in front, or each place for them would be a path.
insert({Key, _} = Pair, Dict) when ?UNKNOWN(Key); ?UNKNOWN(Dict) -> [Pair | Dict];
insert({Key, _} = Pair, [{Other, _} = First | Rest]) when ?UNKNOWN(Other); Other < Key ->
    [First | insert(Pair, Rest)];
insert(Pair, Dict) -> [Pair | Dict].

erase(Key, Dict) -> lists:keydelete(Key, 1, Dict).

take(Key, Dict) ->
    case find(Key, Dict) of
        {ok, Value} -> {Value, lists:keydelete(Key, 1, Dict)};
        error -> error
    end.

append(Key, Value, Dict) -> append_list(Key, [Value], Dict).
append_list(Key, Values, Dict) -> update(Key, fun(Old) -> Old ++ Values end, Values, Dict).
update(Key, Fun, Dict) -> store(Key, Fun(fetch(Key, Dict)), Dict).
update(Key, Fun, Initial, Dict) ->
    case find(Key, Dict) of
        {ok, Value} -> store(Key, Fun(Value), Dict);
        error -> store(Key, Initial, Dict)
    end.
update_counter(Key, Step, Dict) -> update(Key, fun(Old) -> Old + Step end, Step, Dict).

fold(Fun, Acc, [{Key, Value} | Rest]) -> fold(Fun, Fun(Key, Value, Acc), Rest);
fold(_, Acc, []) -> Acc.

map(Fun, Dict) -> [{Key, Fun(Key, Value)} || {Key, Value} <- Dict].
filter(Keep, Dict) -> [Pair || {Key, Value} = Pair <- Dict, Keep(Key, Value)].

merge(Combine, Old, New) ->
    Add = fun(Key, Value, Dict) ->
        update(?COMPARED(Key), fun(Earlier) -> Combine(Key, Earlier, Value) end, Value, Dict)
    end,
    fold(Add, ?IF_CLOSED(begin ?COMPARED(fetch_keys(Old)), Old end, Old), New).
