%% A queue is the list of its items, oldest first, so that equal contents make equal states.
-module(queue).
-include("library_model.hrl").

-export([new/0, is_empty/1, len/1, to_list/1, from_list/1, in/2, in_r/2, out/1, out_r/1, peek/1,
         peek_r/1, get/1, get_r/1, drop/1, drop_r/1, reverse/1, join/2, split/2, member/2,
         delete/2, delete_with/2, filter/2, filtermap/2, fold/3, all/2, any/2, cons/2, snoc/2,
         head/1, tail/1, last/1]).

new() -> [].
is_empty(Queue) -> Queue =:= [].
len(Queue) -> length(Queue).
to_list(Queue) -> Queue.
from_list(Items) -> Items.

in(Item, Queue) -> Queue ++ [Item].
in_r(Item, Queue) -> [Item | Queue].

out([Item | Rest]) -> {{value, Item}, Rest};
out([]) -> {empty, []}.
out_r([_ | _] = Queue) -> {{value, lists:last(Queue)}, lists:droplast(Queue)};
out_r([]) -> {empty, []}.

peek([Item | _]) -> {value, Item};
peek([]) -> empty.
peek_r(Queue) -> element(1, out_r(Queue)).

get([Item | _]) -> Item.
get_r(Queue) -> lists:last(Queue).
drop([_ | Rest]) -> Rest.
drop_r(Queue) -> lists:droplast(Queue).

reverse(Queue) -> lists:reverse(Queue).
join(Front, Back) -> Front ++ Back.
split(Count, Queue) -> lists:split(Count, Queue).
member(Item, Queue) -> lists:member(Item, Queue).
delete(Item, Queue) -> lists:delete(Item, Queue).

delete_with(Test, [Item | Rest]) ->
    case Test(Item) of
        true -> Rest;
        false -> [Item | delete_with(Test, Rest)]
    end;
delete_with(_, []) -> [].

filter(Fun, [Item | Rest]) ->
    case Fun(Item) of
        true -> [Item | filter(Fun, Rest)];
        Items when not ?UNKNOWN(Items), is_list(Items) -> Items ++ filter(Fun, Rest);
        _ -> filter(Fun, Rest)
    end;
filter(_, []) -> [].

filtermap(Fun, Queue) -> lists:filtermap(Fun, Queue).
fold(Fun, Acc, Queue) -> lists:foldl(Fun, Acc, Queue).
all(Test, Queue) -> lists:all(Test, Queue).
any(Test, Queue) -> lists:any(Test, Queue).

cons(Item, Queue) -> [Item | Queue].
snoc(Queue, Item) -> Queue ++ [Item].
head([Item | _]) -> Item.
tail([_ | Rest]) -> Rest.
last(Queue) -> lists:last(Queue).
