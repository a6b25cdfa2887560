%% MapSet, whose members are the keys of a map.
-module('Elixir.MapSet').
-include("library_model.hrl").

-export([new/0, new/1, new/2, put/2, delete/2, 'member?'/2, size/1, to_list/1, union/2, intersection/2,
         difference/2, 'equal?'/2, 'subset?'/2, filter/2, reject/2]).

-define(SET(Map), #{'__struct__' => 'Elixir.MapSet', map => Map}).

new() -> ?SET(#{}).
new(Items) -> ?SET(maps:from_keys('Elixir.Enum':to_list(Items), [])).
new(Items, Fun) -> new('Elixir.Enum':map(Items, Fun)).

put(Set, Item) -> ?SET('$prim':map_put(Item, [], map_get(map, Set))).
delete(Set, Item) -> ?SET('$prim':map_remove(Item, map_get(map, Set))).
'member?'(Set, Item) -> '$prim':map_has(Item, map_get(map, Set)).
size(Set) -> map_size(map_get(map, Set)).
to_list(Set) -> maps:keys(map_get(map, Set)).

union(A, B) -> ?SET('$prim':map_merge(map_get(map, A), map_get(map, B))).
intersection(A, B) -> ?SET(maps:with(to_list(B), map_get(map, A))).
difference(A, B) -> ?SET(maps:without(to_list(B), map_get(map, A))).
'equal?'(A, B) -> map_get(map, A) =:= map_get(map, B).
'subset?'(A, B) -> map_size(map_get(map, difference(A, B))) =:= 0.
filter(Set, Fun) -> new('Elixir.Enum':filter(to_list(Set), Fun)).
reject(Set, Fun) -> new('Elixir.Enum':reject(to_list(Set), Fun)).
