%% Enum, on the list of the elements. A module that makes streams hands them to the model of Stream first.
-module('Elixir.Enum').
-include("library_model.hrl").

-compile({no_auto_import, [max/2, min/2]}).

-export([to_list/1, each/2, map/2, flat_map/2, map_join/2, map_join/3, map_intersperse/3, map_reduce/3,
         with_index/1, with_index/2, reduce/2, reduce/3, reduce_while/3, scan/3, flat_map_reduce/3,
         filter/2, reject/2, split_with/2, split_while/2, take_while/2, drop_while/2, find/2, find/3,
         find_value/2, find_value/3, find_index/2, 'any?'/1, 'any?'/2, 'all?'/1, 'all?'/2, 'member?'/2,
         'empty?'/1, count/1, count/2, sum/1, sum_by/2, at/2, at/3, fetch/2, 'fetch!'/2, random/1,
         shuffle/1, split/2, take/2, drop/2, chunk_every/2, chunk_by/2, reverse/1, reverse/2, concat/1,
         concat/2, intersperse/2, join/1, join/2, zip/2, zip_with/3, zip/1, zip_with/2, zip_reduce/4,
         unzip/1, uniq/1, uniq_by/2, dedup/1, dedup_by/2, group_by/2, group_by/3, frequencies/1,
         frequencies_by/2, sort/1, sort/2, sort_by/2, sort_by/3, min/1, min/2, max/1, max/2, min_by/2,
         min_by/3, max_by/2, max_by/3, into/3, into/2, '$into_map'/2]).

to_list(Items) when ?UNKNOWN(Items) -> Items;
to_list(Items) when is_list(Items) -> Items;
to_list(#{'__struct__' := Kind} = Struct) when not ?UNKNOWN(Kind) ->
    case Kind of
        'Elixir.Range' -> 'Elixir.Range':to_list(Struct);
        'Elixir.MapSet' -> 'Elixir.MapSet':to_list(Struct);
        'Elixir.Stream' -> ?IF_CLOSED('Elixir.Stream':'$force'(Struct), ?CUT);
        _ -> ?CUT
    end;
to_list(Items) when is_function(Items) -> ?CUT;
to_list(Map) ->
    expect(is_map(Map), 'Elixir.Protocol.UndefinedError'),
    '$prim':map_to_list(Map).

each(Items, Fun) -> lists:foreach(Fun, to_list(Items)).
map(Items, Fun) -> lists:map(Fun, to_list(Items)).
flat_map(Items, Fun) -> lists:append([to_list(Fun(Item)) || Item <- to_list(Items)]).
map_join(Items, Fun) -> join(map(Items, Fun)).
map_join(Items, Joiner, Fun) -> join(map(Items, Fun), Joiner).
map_intersperse(Items, Separator, Fun) -> intersperse(map(Items, Fun), Separator).
map_reduce(Items, Acc, Fun) -> lists:mapfoldl(Fun, Acc, to_list(Items)).
with_index(Items) -> with_index(Items, 0).
with_index(Items, Fun) when not ?UNKNOWN(Fun), is_function(Fun) ->
    [Fun(Item, Index) || {Item, Index} <- with_index(Items, 0)];
with_index(Items, First) -> [{Item, Index} || {Index, Item} <- lists:enumerate(First, to_list(Items))].

reduce(Items, Fun) ->
    [First | Rest] = filled(to_list(Items)),
    lists:foldl(Fun, First, Rest).
reduce(Items, Acc, Fun) -> lists:foldl(Fun, Acc, to_list(Items)).
reduce_while(Items, Acc, Fun) -> while(to_list(Items), Acc, Fun).
scan(Items, Acc, Fun) -> element(1, map_reduce(Items, Acc, fun(Item, Last) -> Next = Fun(Item, Last), {Next, Next} end)).
flat_map_reduce(Items, Acc, Fun) ->
    Step = fun(Item, {Done, Last}) ->
        case Fun(Item, Last) of
            {Halt, Next} when ?IS(Halt, halt) -> {halt, {Done, Next}};
            {More, Next} -> {cont, {Done ++ to_list(More), Next}}
        end
    end,
    reduce_while(Items, {[], Acc}, Step).

filter(Items, Fun) -> [Item || Item <- to_list(Items), ?HOLDS(Fun(Item))].
reject(Items, Fun) -> [Item || Item <- to_list(Items), not ?HOLDS(Fun(Item))].
split_with(Items, Fun) -> lists:partition(fun(Item) -> ?HOLDS(Fun(Item)) end, to_list(Items)).
split_while(Items, Fun) -> lists:splitwith(fun(Item) -> ?HOLDS(Fun(Item)) end, to_list(Items)).
take_while(Items, Fun) -> element(1, split_while(Items, Fun)).
drop_while(Items, Fun) -> element(2, split_while(Items, Fun)).

find(Items, Fun) -> find(Items, nil, Fun).
find(Items, Default, Fun) -> first_passing(to_list(Items), Default, Fun).
find_value(Items, Fun) -> find_value(Items, nil, Fun).
find_value(Items, Default, Fun) -> first_value(to_list(Items), Default, Fun).
find_index(Items, Fun) ->
    element(2, first_passing(with_index(Items), {nil, nil}, fun({Item, _}) -> Fun(Item) end)).
'any?'(Items) -> 'any?'(Items, fun(Item) -> Item end).
'any?'(Items, Fun) -> lists:any(fun(Item) -> ?HOLDS(Fun(Item)) end, to_list(Items)).
'all?'(Items) -> 'all?'(Items, fun(Item) -> Item end).
'all?'(Items, Fun) -> lists:all(fun(Item) -> ?HOLDS(Fun(Item)) end, to_list(Items)).
'member?'(Items, Item) -> lists:member(Item, to_list(Items)).
'empty?'(Items) -> to_list(Items) =:= [].
count(Items) -> length(to_list(Items)).
count(Items, Fun) -> length(filter(Items, Fun)).
sum(Items) -> lists:sum(to_list(Items)).
sum_by(Items, Fun) -> lists:sum(map(Items, Fun)).

at(Items, Index) -> at(Items, Index, nil).
at(Items, Index, Default) ->
    case fetch(Items, Index) of
        {ok, Item} -> Item;
        error -> Default
    end.
fetch(Items, Index) when ?UNKNOWN(Items) -> {ok, '$prim':opaque(at, Items, Index)};
fetch(Items, Index) when not ?UNKNOWN(Index), Index < 0 -> nth(reverse(Items), -Index - 1);
fetch(Items, Index) -> nth(to_list(Items), Index).
'fetch!'(Items, Index) ->
    {ok, Item} = fetch(Items, Index),
    Item.
random(Items) -> lists:nth('$prim':unknown(), to_list(Items)).
shuffle(Items) -> ?GAP, to_list(Items).

split(Items, Count) when ?UNKNOWN(Items) -> {'$prim':opaque(take, Items, Count), '$prim':opaque(drop, Items, Count)};
split(Items, Count) when not ?UNKNOWN(Count), Count < 0 -> cut(to_list(Items), erlang:max(0, count(Items) + Count));
split(Items, Count) -> cut(to_list(Items), Count).
take(Items, Count) when not ?UNKNOWN(Count), Count < 0 -> element(2, split(Items, Count));
take(Items, Count) -> element(1, split(Items, Count)).
drop(Items, Count) when not ?UNKNOWN(Count), Count < 0 -> element(1, split(Items, Count));
drop(Items, Count) -> element(2, split(Items, Count)).
chunk_every(Items, Count) when ?UNKNOWN(Items); ?UNKNOWN(Count) -> ?GAP, [to_list(Items)];
chunk_every(Items, Count) ->
    case split(Items, Count) of
        {[], _} -> [];
        {Chunk, Rest} -> [Chunk | chunk_every(Rest, Count)]
    end.
chunk_by(Items, Fun) ->
    Add = fun({Key, Item}, [{Key, Chunk} | Chunks]) -> [{Key, [Item | Chunk]} | Chunks];
             ({Key, Item}, Chunks) -> [{Key, [Item]} | Chunks]
          end,
    [Chunk || {_, Chunk} <- lists:foldr(Add, [], keyed(Items, Fun))].

reverse(Items) when ?UNKNOWN(Items) -> '$prim':opaque(reverse, Items);
reverse(Items) -> lists:reverse(to_list(Items)).
reverse(Items, Tail) -> reverse(Items) ++ to_list(Tail).
concat(Lists) -> flat_map(Lists, fun(Items) -> Items end).
concat(Front, Back) -> to_list(Front) ++ to_list(Back).
intersperse(Items, Separator) -> lists:join(Separator, to_list(Items)).
join(Items) -> join(Items, <<>>).
join(Items, Joiner) -> '$prim':text_to_bytes(lists:concat(intersperse(?IF_STRING_CHARS(['Elixir.Kernel':'$text'(Item) || Item <- to_list(Items)], Items), Joiner))).
zip(As, Bs) -> pairs(to_list(As), to_list(Bs)).
zip_with(As, Bs, Fun) -> [Fun(A, B) || {A, B} <- zip(As, Bs)].
zip(Lists) when ?UNKNOWN(Lists) -> '$prim':opaque(zip, Lists);
zip(Lists) -> [list_to_tuple(Row) || Row <- rows(map(Lists, fun to_list/1))].
zip_with(Lists, Fun) -> [Fun(tuple_to_list(Row)) || Row <- zip(Lists)].
zip_reduce(As, Bs, Acc, Fun) -> lists:foldl(fun({A, B}, Last) -> Fun(A, B, Last) end, Acc, zip(As, Bs)).
unzip(Pairs) -> lists:unzip(to_list(Pairs)).

uniq(Items) -> lists:uniq(to_list(Items)).
uniq_by(Items, Fun) -> first_of_each(keyed(Items, Fun), []).
dedup(Items) -> dedup_by(Items, fun(Item) -> Item end).
dedup_by(Items, Fun) -> [First || [First | _] <- chunk_by(Items, Fun)].
group_by(Items, Fun) -> maps:groups_from_list(Fun, to_list(Items)).
group_by(Items, KeyOf, ValueOf) -> maps:groups_from_list(KeyOf, ValueOf, to_list(Items)).
frequencies(Items) -> frequencies_by(Items, fun(Item) -> Item end).
frequencies_by(Items, Fun) -> maps:map(fun(_, Group) -> length(Group) end, group_by(Items, Fun)).

sort(Items) -> lists:sort(to_list(Items)).
sort(Items, Order) -> sort_by(Items, fun(Item) -> Item end, Order).
sort_by(Items, Fun) -> sort_by(Items, Fun, asc).
sort_by(Items, Fun, Order) -> [Item || {_, Item} <- sorted(keyed(Items, Fun), Order)].
min(Items) -> lists:min(filled(to_list(Items))).
min(Items, Choice) -> min_by(Items, fun(Item) -> Item end, Choice).
max(Items) -> lists:max(filled(to_list(Items))).
max(Items, Choice) -> max_by(Items, fun(Item) -> Item end, Choice).
min_by(Items, Fun) -> hd(filled(sort_by(Items, Fun, asc))).
min_by(Items, Fun, Choice) -> extreme(Items, Fun, Choice, asc).
max_by(Items, Fun) -> hd(filled(sort_by(Items, Fun, desc))).
max_by(Items, Fun, Choice) -> extreme(Items, Fun, Choice, desc).

into(Items, Target, Fun) -> into(map(Items, Fun), Target).
into(Items, Target) when ?UNKNOWN(Target) -> '$prim':opaque(into, to_list(Items), Target);
into(Items, Target) when is_list(Target) -> Target ++ to_list(Items);
into(Items, Target) when is_binary(Target) -> join([Target | to_list(Items)]);
into(Items, #{'__struct__' := Kind} = Set) when ?IS(Kind, 'Elixir.MapSet') ->
    'Elixir.MapSet':union(Set, 'Elixir.MapSet':new(Items));
into(Items, #{'__struct__' := Kind} = Struct) when not ?UNKNOWN(Kind) ->
    List = to_list(Items),
    case ?OF_STRUCT(into(Struct), none) of
        {Initial, Collect} ->
            %% The elements are all computed before the first is collected, which is not Elixir's order.
            ?GAP,
            Collect(lists:foldl(fun(Item, Acc) -> Collect(Acc, {cont, Item}) end, Initial, List), done);
        none -> ?CUT
    end;
into(Items, Map) -> '$into_map'(Items, Map).

'$into_map'(Items, Map) when ?UNKNOWN(Map) -> '$prim':opaque(into, to_list(Items), Map);
'$into_map'(Items, Map) -> '$prim':map_merge(Map, maps:from_list(to_list(Items))).

%%% Internal

filled(Items) ->
    expect(not ?IS(Items, []), 'Elixir.Enum.EmptyError'),
    Items.

%% As ?EXPECT, with an exception of Elixir.
expect(Holds, Exception) -> ?IF_CLOSED(Holds orelse erlang:error('Elixir.Kernel':'$failure'(Exception)), ok).

while([Item | Items], Acc, Fun) ->
    case Fun(Item, Acc) of
        {cont, Next} -> while(Items, Next, Fun);
        {halt, Last} -> Last
    end;
while([], Acc, _) -> Acc.

first_passing([Item | Items], Default, Fun) ->
    case ?HOLDS(Fun(Item)) of
        true -> Item;
        false -> first_passing(Items, Default, Fun)
    end;
first_passing([], Default, _) -> Default.

first_value([Item | Items], Default, Fun) ->
    case Fun(Item) of
        false -> first_value(Items, Default, Fun);
        nil -> first_value(Items, Default, Fun);
        Value -> Value
    end;
first_value([], Default, _) -> Default.

nth([Item | _], 0) -> {ok, Item};
nth([_ | Items], Index) -> nth(Items, Index - 1);
nth([], _) -> error.

cut([Item | Items], Count) when Count > 0 ->
    {Front, Back} = cut(Items, Count - 1),
    {[Item | Front], Back};
cut(Items, _) -> {[], Items}.

pairs([A | As], [B | Bs]) -> [{A, B} | pairs(As, Bs)];
pairs(_, _) -> [].

rows([]) -> [];
rows([Only]) -> [[Item] || Item <- Only];
rows([First | Others]) -> [[Item | Row] || {Item, Row} <- pairs(First, rows(Others))].

keyed(Items, Fun) -> [{Fun(Item), Item} || Item <- to_list(Items)].

first_of_each([{Key, Item} | Pairs], Seen) ->
    case lists:member(Key, Seen) of
        true -> first_of_each(Pairs, Seen);
        false -> [Item | first_of_each(Pairs, [Key | Seen])]
    end;
first_of_each([], _) -> [].

%% The last argument gives the result for no elements, or else is the order.
extreme(Items, Fun, Fallback, Order) when not ?UNKNOWN(Fallback), is_function(Fallback, 0) ->
    case sort_by(Items, Fun, Order) of
        [First | _] -> First;
        [] -> Fallback()
    end;
extreme(Items, Fun, Order, _) -> hd(filled(sort_by(Items, Fun, Order))).

sorted(Pairs, Order) when ?IS(Order, asc) -> lists:keysort(1, Pairs);
sorted(Pairs, Order) when ?IS(Order, desc) -> lists:reverse(lists:keysort(1, lists:reverse(Pairs)));
sorted(Pairs, Order) when not ?UNKNOWN(Order), is_function(Order) ->
    lists:sort(fun({A, _}, {B, _}) -> Order(A, B) end, Pairs);
sorted(Pairs, _) -> ?GAP, Pairs.
