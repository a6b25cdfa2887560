%% Map.
-module('Elixir.Map').
-include("library_model.hrl").

-export([new/0, new/1, new/2, from_keys/2, from_struct/1, get/2, get/3, get_lazy/3, fetch/2, 'fetch!'/2,
         'has_key?'/2, 'equal?'/2, keys/1, values/1, to_list/1, put/3, put_new/3, put_new_lazy/3,
         replace/3, 'replace!'/3, replace_lazy/3, update/4, 'update!'/3, get_and_update/3,
         'get_and_update!'/3, delete/2, pop/2, pop/3, 'pop!'/2, pop_lazy/3, take/2, drop/2, split/2,
         merge/2, merge/3, filter/2, reject/2, split_with/2]).

new() -> #{}.
new(Pairs) -> 'Elixir.Enum':'$into_map'(Pairs, #{}).
new(Items, Fun) -> maps:from_list('Elixir.Enum':map(Items, Fun)).
from_keys(Keys, Value) -> maps:from_keys(Keys, Value).
from_struct(Mod) when not ?UNKNOWN(Mod), is_atom(Mod) -> '$prim':opaque(Mod);
from_struct(Struct) -> '$prim':map_remove('__struct__', Struct).

get(Map, Key) -> get(Map, Key, nil).
%% An unknown value may be the default too, so a test of it is enough to branch on.
get(Map, Key, _) when ?UNKNOWN(Map) -> '$prim':map_get(Key, Map);
get(Map, Key, Default) ->
    case Map of
        #{Key := Value} -> Value;
        _ -> Default
    end.
get_lazy(Map, Key, Fun) ->
    case Map of
        #{Key := Value} -> Value;
        _ -> Fun()
    end.
fetch(Map, Key) -> maps:find(Key, Map).
'fetch!'(Map, Key) -> maps:get(Key, Map).
'has_key?'(Map, Key) -> '$prim':map_has(Key, Map).
'equal?'(A, B) -> A =:= B.

keys(Map) -> maps:keys(Map).
values(Map) -> maps:values(Map).
to_list(Map) -> '$prim':map_to_list(Map).

put(Map, Key, Value) -> '$prim':map_put(Key, Value, Map).
put_new(Map, Key, Value) ->
    case Map of
        #{Key := _} -> Map;
        _ -> put(Map, Key, Value)
    end.
put_new_lazy(Map, Key, Fun) -> put(Map, Key, get_lazy(Map, Key, Fun)).
replace(Map, Key, Value) -> replace_lazy(Map, Key, fun(_) -> Value end).
'replace!'(Map, Key, Value) -> Map#{Key := Value}.
replace_lazy(Map, Key, Fun) ->
    case Map of
        #{Key := Old} -> put(Map, Key, Fun(Old));
        _ -> Map
    end.
update(Map, Key, Default, Fun) -> maps:update_with(Key, Fun, Default, Map).
'update!'(Map, Key, Fun) -> maps:update_with(Key, Fun, Map).
get_and_update(Map, Key, Fun) ->
    case Fun(get(Map, Key)) of
        {Result, New} -> {Result, put(Map, Key, New)};
        pop -> pop(Map, Key)
    end.
'get_and_update!'(Map, Key, Fun) ->
    maps:get(Key, Map),
    get_and_update(Map, Key, Fun).

delete(Map, Key) -> '$prim':map_remove(Key, Map).
pop(Map, Key) -> pop(Map, Key, nil).
pop(Map, Key, Default) -> {get(Map, Key, Default), delete(Map, Key)}.
'pop!'(Map, Key) -> {maps:get(Key, Map), delete(Map, Key)}.
pop_lazy(Map, Key, Fun) -> {get_lazy(Map, Key, Fun), delete(Map, Key)}.
take(Map, Keys) -> maps:with(Keys, Map).
drop(Map, Keys) -> maps:without(Keys, Map).
split(Map, Keys) -> {take(Map, Keys), drop(Map, Keys)}.

merge(Old, New) -> '$prim':map_merge(Old, New).
merge(Old, New, Fun) -> maps:merge_with(Fun, Old, New).
filter(Map, Fun) -> maps:from_list('Elixir.Enum':filter(to_list(Map), Fun)).
reject(Map, Fun) -> maps:from_list('Elixir.Enum':reject(to_list(Map), Fun)).
split_with(Map, Fun) ->
    {Passed, Failed} = 'Elixir.Enum':split_with(to_list(Map), Fun),
    {maps:from_list(Passed), maps:from_list(Failed)}.
