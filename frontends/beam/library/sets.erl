%% A set is a map from each of its items to [].
-module(sets).
-include("library_model.hrl").

-export([new/0, new/1, is_empty/1, size/1, to_list/1, from_list/1, from_list/2, is_element/2,
         add_element/2, del_element/2, union/1, union/2, intersection/2, subtract/2, is_subset/2,
         is_disjoint/2, fold/3, filter/2, map/2]).

new() -> #{}.
new(_) -> #{}.
is_empty(Set) -> '$prim':map_size(Set) =:= 0.
size(Set) -> '$prim':map_size(Set).
to_list(Set) -> maps:keys(Set).
from_list(Items) -> maps:from_keys(Items, []).
from_list(Items, _) -> maps:from_keys(Items, []).

is_element(Item, Set) -> '$prim':map_has(Item, Set).
add_element(Item, Set) -> '$prim':map_put(Item, [], Set).
del_element(Item, Set) -> '$prim':map_remove(Item, Set).

union(Sets) -> lists:foldl(fun union/2, #{}, Sets).
union(Some, Others) -> '$prim':map_merge(Some, Others).

intersection(Some, Others) when ?UNKNOWN(Some) -> '$prim':opaque(intersection, Some, Others);
intersection(Some, Others) -> filter(fun(Item) -> is_element(Item, Others) end, Some).

subtract(Some, Others) when ?UNKNOWN(Some) -> '$prim':opaque(subtract, Some, Others);
subtract(Some, Others) -> filter(fun(Item) -> not is_element(Item, Others) end, Some).

is_subset(Some, Others) -> is_empty(subtract(Some, Others)).
is_disjoint(Some, Others) -> is_empty(intersection(Some, Others)).

fold(Fun, Acc, Set) -> lists:foldl(Fun, Acc, to_list(Set)).
filter(Keep, Set) -> from_list([Item || Item <- to_list(Set), Keep(Item)]).
map(Fun, Set) -> from_list([Fun(Item) || Item <- to_list(Set)]).
