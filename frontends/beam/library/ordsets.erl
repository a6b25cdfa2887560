%% Sorted lists without repeats. Programs also treat them as lists, so they cannot be maps.
-module(ordsets).
-include("library_model.hrl").

-export([new/0, is_empty/1, size/1, to_list/1, from_list/1, is_element/2, add_element/2,
         del_element/2, union/1, union/2, intersection/2, subtract/2, is_subset/2, is_disjoint/2,
         fold/3, filter/2]).

new() -> [].
is_empty(Set) -> Set =:= [].
size(Set) -> length(Set).
to_list(Set) -> Set.
from_list(Items) -> lists:usort(Items).

is_element(Item, Set) -> lists:member(?COMPARED(Item), ?COMPARED(Set)).
add_element(Item, Set) -> insert(Item, del_element(Item, Set)).
del_element(Item, Set) -> lists:delete(?COMPARED(Item), ?COMPARED(Set)).

%% Unknown items stay in front, or each place for them would be a path.
insert(Item, Set) when ?UNKNOWN(Item); ?UNKNOWN(Set) -> [Item | Set];
insert(Item, [First | Rest]) when ?UNKNOWN(First); First < Item -> [First | insert(Item, Rest)];
insert(Item, Set) -> [Item | Set].

union(Sets) -> lists:usort(lists:append(Sets)).
union(Some, Others) -> lists:usort(Some ++ Others).

intersection(Some, Others) when ?UNKNOWN(Some) -> '$prim':opaque(intersection, Some, Others);
intersection(Some, Others) -> [Item || Item <- Some, is_element(Item, Others)].

subtract(Some, Others) when ?UNKNOWN(Some) -> '$prim':opaque(subtract, Some, Others);
subtract(Some, Others) -> lists:subtract(?COMPARED(Some), ?COMPARED(Others)).

is_subset(Some, Others) -> subtract(Some, Others) =:= [].
is_disjoint(Some, Others) -> intersection(Some, Others) =:= [].

fold(Fun, Acc, Set) -> lists:foldl(Fun, Acc, Set).
filter(Keep, Set) -> lists:filter(Keep, Set).
