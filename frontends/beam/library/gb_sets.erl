%% The same as sets, but sorted when the order shows. An iterator is a list of items.
-module(gb_sets).
-include("library_model.hrl").

-export([new/0, empty/0, singleton/1, is_empty/1, size/1, balance/1, to_list/1, from_list/1,
         from_ordset/1, is_element/2, is_member/2, add/2, add_element/2, insert/2, delete/2,
         delete_any/2, del_element/2, union/1, union/2, intersection/2, subtract/2, difference/2,
         is_subset/2, is_disjoint/2, smallest/1, largest/1, take_smallest/1, take_largest/1,
         fold/3, filter/2, iterator/1, next/1]).

new() -> #{}.
empty() -> #{}.
singleton(Item) -> #{?COMPARED(Item) => []}.
is_empty(Set) -> sets:is_empty(Set).
size(Set) -> sets:size(Set).
balance(Set) -> Set.
to_list(Set) -> lists:sort(sets:to_list(Set)).
from_list(Items) -> sets:from_list(?COMPARED(Items)).
from_ordset(Items) -> sets:from_list(?COMPARED(Items)).

is_element(Item, Set) -> sets:is_element(?COMPARED(Item), Set).
is_member(Item, Set) -> sets:is_element(?COMPARED(Item), Set).
add(Item, Set) -> sets:add_element(?COMPARED(Item), Set).
add_element(Item, Set) -> sets:add_element(?COMPARED(Item), Set).
insert(Item, Set) -> ?EXPECT(Set, (?UNKNOWN(Item) orelse not is_element(Item, Set))), sets:add_element(?COMPARED(Item), Set).
delete(Item, Set) -> ?EXPECT(Set, (?UNKNOWN(Item) orelse is_element(Item, Set))), sets:del_element(?COMPARED(Item), Set).
delete_any(Item, Set) -> sets:del_element(?COMPARED(Item), Set).
del_element(Item, Set) -> sets:del_element(?COMPARED(Item), Set).

union(Sets) -> sets:union(Sets).
union(Some, Others) -> sets:union(Some, Others).
intersection(Some, Others) -> sets:intersection(Some, Others).
subtract(Some, Others) -> sets:subtract(Some, Others).
difference(Some, Others) -> sets:subtract(Some, Others).
is_subset(Some, Others) -> sets:is_subset(Some, Others).
is_disjoint(Some, Others) -> sets:is_disjoint(Some, Others).

smallest(Set) -> hd(to_list(Set)).
largest(Set) -> lists:last(to_list(Set)).
take_smallest(Set) -> without(smallest(Set), Set).
take_largest(Set) -> without(largest(Set), Set).

without(Item, Set) -> {Item, sets:del_element(?COMPARED(Item), Set)}.

fold(Fun, Acc, Set) -> lists:foldl(Fun, Acc, to_list(Set)).
filter(Keep, Set) -> sets:filter(Keep, Set).

iterator(Set) -> to_list(Set).

next([Item | Items]) -> {Item, Items};
next([]) -> none.
