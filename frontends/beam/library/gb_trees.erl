%% A tree is a map that is sorted when its order shows. An iterator is a list of pairs.
-module(gb_trees).
-include("library_model.hrl").

-export([empty/0, is_empty/1, size/1, balance/1, from_orddict/1, to_list/1, keys/1, values/1,
         is_defined/2, lookup/2, get/2, insert/3, update/3, enter/3, delete/2, delete_any/2,
         take/2, take_any/2, smallest/1, largest/1, take_smallest/1, take_largest/1, map/2,
         iterator/1, iterator_from/2, next/1]).

empty() -> #{}.
is_empty(Tree) -> '$prim':map_size(Tree) =:= 0.
size(Tree) -> '$prim':map_size(Tree).
balance(Tree) -> Tree.
from_orddict(Pairs) -> ?IF_CLOSED(?COMPARED(orddict:fetch_keys(Pairs)), ok), maps:from_list(Pairs).
to_list(Tree) -> lists:keysort(1, '$prim':map_to_list(Tree)).

keys(Tree) when ?UNKNOWN(Tree) -> maps:keys(Tree);
keys(Tree) -> [Key || {Key, _} <- to_list(Tree)].
values(Tree) when ?UNKNOWN(Tree) -> maps:values(Tree);
values(Tree) -> [Value || {_, Value} <- to_list(Tree)].

is_defined(Key, Tree) -> '$prim':map_has(?COMPARED(Key), Tree).

lookup(Key, Tree) ->
    ?IF_CLOSED(?COMPARED(Key), ok),
    case Tree of
        #{Key := Value} -> {value, Value};
        _ -> ?EXPECT(Tree, is_map(Tree)), none
    end.

get(Key, Tree) -> maps:get(?COMPARED(Key), Tree).

insert(Key, Value, Tree) -> ?EXPECT(Tree, (?UNKNOWN(Key) orelse not is_defined(Key, Tree))), '$prim':map_put(?COMPARED(Key), Value, Tree).
update(Key, Value, Tree) -> Tree#{?COMPARED(Key) := Value}.
enter(Key, Value, Tree) -> '$prim':map_put(?COMPARED(Key), Value, Tree).
delete(Key, Tree) -> ?EXPECT(Tree, (?UNKNOWN(Key) orelse is_defined(Key, Tree))), '$prim':map_remove(?COMPARED(Key), Tree).
delete_any(Key, Tree) -> '$prim':map_remove(?COMPARED(Key), Tree).
take(Key, Tree) -> {maps:get(?COMPARED(Key), Tree), delete(Key, Tree)}.
take_any(Key, Tree) -> maps:take(?COMPARED(Key), Tree).

smallest(Tree) -> hd(to_list(Tree)).
largest(Tree) -> lists:last(to_list(Tree)).
take_smallest(Tree) -> without(smallest(Tree), Tree).
take_largest(Tree) -> without(largest(Tree), Tree).

without({Key, Value}, Tree) -> {Key, Value, delete(Key, Tree)}.

map(Fun, Tree) -> maps:map(Fun, Tree).

iterator(Tree) -> to_list(Tree).
iterator_from(First, Tree) -> [Pair || {Key, _} = Pair <- to_list(Tree), Key >= First].
next(Pairs) -> maps:next(Pairs).
