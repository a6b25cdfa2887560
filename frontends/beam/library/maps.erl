%% Maps. An iterator is the list of the pairs that are left.
-module(maps).
-include("library_model.hrl").

-export([new/0, get/2, get/3, find/2, is_key/2, put/3, update/3, update_with/3, update_with/4,
         remove/2, take/2, merge/2, merge_with/3, size/1, keys/1, values/1, to_list/1,
         from_list/1, from_keys/2, with/2, without/2, fold/3, foreach/2, map/2, filter/2,
         filtermap/2, groups_from_list/2, groups_from_list/3, iterator/1, iterator/2, next/1]).

new() -> #{}.

%% As with any failed match, unknown data is assumed not to cause the crash.
get(Key, Map) when ?UNKNOWN(Key); ?UNKNOWN(Map) ->
    #{Key := Value} = Map,
    Value;
get(Key, Map) ->
    case Map of
        #{Key := Value} -> Value;
        #{} -> error({badkey, Key})
    end.

get(Key, Map, Default) when ?UNKNOWN(Map) -> '$prim':opaque(get, Key, Map, Default);
get(Key, Map, Default) ->
    case Map of
        #{Key := Value} -> Value;
        _ -> ?EXPECT(Map, is_map(Map)), Default
    end.

find(Key, Map) ->
    case Map of
        #{Key := Value} -> {ok, Value};
        _ -> ?EXPECT(Map, is_map(Map)), error
    end.

is_key(Key, Map) -> '$prim':map_has(Key, Map).
put(Key, Value, Map) -> '$prim':map_put(Key, Value, Map).
update(Key, Value, Map) -> Map#{Key := Value}.
update_with(Key, Fun, Map) -> '$prim':map_put(Key, Fun(get(Key, Map)), Map).
update_with(Key, Fun, Initial, Map) ->
    case Map of
        #{Key := Value} -> '$prim':map_put(Key, Fun(Value), Map);
        _ -> '$prim':map_put(Key, Initial, Map)
    end.

remove(Key, Map) -> '$prim':map_remove(Key, Map).

take(Key, Map) ->
    case Map of
        #{Key := Value} -> {Value, '$prim':map_remove(Key, Map)};
        _ -> ?EXPECT(Map, is_map(Map)), error
    end.

merge(Old, New) -> '$prim':map_merge(Old, New).

merge_with(Combine, Old, New) ->
    Add = fun(Key, Value, Map) ->
        update_with(Key, fun(Earlier) -> Combine(Key, Earlier, Value) end, Value, Map)
    end,
    fold(Add, Old, New).

size(Map) -> '$prim':map_size(Map).

keys(Map) when ?UNKNOWN(Map) -> '$prim':opaque(keys, Map);
keys(Map) -> [Key || {Key, _} <- '$prim':map_to_list(Map)].

values(Map) when ?UNKNOWN(Map) -> '$prim':opaque(values, Map);
values(Map) -> [Value || {_, Value} <- '$prim':map_to_list(Map)].

to_list(Pairs) when not ?UNKNOWN(Pairs), is_list(Pairs) -> Pairs;
to_list(Map) -> '$prim':map_to_list(Map).

from_list(Pairs) -> put_all(Pairs, #{}).

put_all(Pairs, Map) when ?UNKNOWN(Pairs) -> '$prim':map_merge('$prim':opaque(from_list, Pairs), Map);
put_all([{Key, Value} | Pairs], Map) -> put_all(Pairs, '$prim':map_put(Key, Value, Map));
put_all([], Map) -> Map.

from_keys(Keys, Value) when ?UNKNOWN(Keys) -> '$prim':opaque(from_keys, Keys, Value);
from_keys(Keys, Value) -> from_list([{Key, Value} || Key <- Keys]).

with(Keys, Map) when ?UNKNOWN(Keys); ?UNKNOWN(Map) -> '$prim':opaque(with, Keys, Map);
with(Keys, Map) -> from_list([{Key, map_get(Key, Map)} || Key <- Keys, is_map_key(Key, Map)]).

without(Keys, Map) when ?UNKNOWN(Keys) -> Map;
without([Key | Keys], Map) -> without(Keys, '$prim':map_remove(Key, Map));
without([], Map) -> Map.

fold(Fun, Acc, Map) -> fold_pairs(Fun, Acc, to_list(Map)).

fold_pairs(Fun, Acc, [{Key, Value} | Pairs]) -> fold_pairs(Fun, Fun(Key, Value, Acc), Pairs);
fold_pairs(_, Acc, []) -> Acc.

foreach(Fun, Map) -> lists:foreach(fun({Key, Value}) -> Fun(Key, Value) end, to_list(Map)).

map(Fun, Map) -> from_list([{Key, Fun(Key, Value)} || {Key, Value} <- to_list(Map)]).

filter(Keep, Map) -> from_list([Pair || {Key, Value} = Pair <- to_list(Map), Keep(Key, Value)]).

filtermap(Fun, Map) ->
    Convert = fun({Key, Value}) ->
        case Fun(Key, Value) of
            {true, Mapped} -> {true, {Key, Mapped}};
            Keep -> Keep
        end
    end,
    from_list(lists:filtermap(Convert, to_list(Map))).

groups_from_list(KeyOf, List) -> groups_from_list(KeyOf, fun(Item) -> Item end, List).
groups_from_list(KeyOf, ValueOf, List) ->
    Add = fun(Item, Groups) ->
        Value = ValueOf(Item),
        update_with(KeyOf(Item), fun(Group) -> Group ++ [Value] end, [Value], Groups)
    end,
    lists:foldl(Add, #{}, List).

iterator(Map) -> to_list(Map).
iterator(Map, _) -> to_list(Map).

next([{Key, Value} | Pairs]) -> {Key, Value, Pairs};
next([]) -> none.
