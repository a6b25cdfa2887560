%% Lists. A search of an unknown list gives an unknown; what must keep its length walks it.
-module(lists).
-include("library_model.hrl").

-export([map/2, foreach/2, foldl/3, foldr/3, filter/2, filtermap/2, zf/2, flatmap/2, mapfoldl/3,
         mapfoldr/3, all/2, any/2, search/2, partition/2, takewhile/2, dropwhile/2, splitwith/2,
         zipwith/3, zipwith3/4, keymap/3]).
-export([seq/2, seq/3, duplicate/2, reverse/1, reverse/2, zip/2, zip3/3, unzip/1, unzip3/1,
         enumerate/1, enumerate/2, append/1, append/2, flatten/1, flatten/2, concat/1, join/2,
         member/2, delete/2, subtract/2, nth/2, nthtail/2, last/1, droplast/1, split/2,
         sublist/2, sublist/3, sum/1, min/1, max/1, uniq/1]).
-export([keyfind/3, keysearch/3, keymember/3, keytake/3, keydelete/3, keystore/4, keyreplace/4,
         sort/1, sort/2, usort/1, usort/2, keysort/2, ukeysort/2, merge/1, merge/2, umerge/2,
         '$compared'/1, '$has_whole_float'/1]).

%%% Higher-order functions

map(Fun, [Head | Tail]) ->
    Mapped = Fun(Head),
    [Mapped | map(Fun, Tail)];
map(_, []) -> [].

foreach(Fun, [Head | Tail]) ->
    Fun(Head),
    foreach(Fun, Tail);
foreach(_, []) -> ok.

foldl(Fun, Acc, [Head | Tail]) -> foldl(Fun, Fun(Head, Acc), Tail);
foldl(_, Acc, []) -> Acc.

foldr(Fun, Acc, [Head | Tail]) -> Fun(Head, foldr(Fun, Acc, Tail));
foldr(_, Acc, []) -> Acc.

filter(Keep, List) -> [Item || Item <- List, Keep(Item)].

filtermap(Fun, [Head | Tail]) ->
    case Fun(Head) of
        false -> filtermap(Fun, Tail);
        true -> [Head | filtermap(Fun, Tail)];
        {true, Mapped} -> [Mapped | filtermap(Fun, Tail)]
    end;
filtermap(_, []) -> [].

zf(Fun, List) -> filtermap(Fun, List).

flatmap(Fun, List) -> append(map(Fun, List)).

mapfoldl(Fun, Acc, [Head | Tail]) ->
    {Mapped, Next} = Fun(Head, Acc),
    {Rest, Last} = mapfoldl(Fun, Next, Tail),
    {[Mapped | Rest], Last};
mapfoldl(_, Acc, []) -> {[], Acc}.

mapfoldr(Fun, Acc, List) ->
    {Mapped, Last} = mapfoldl(Fun, Acc, reverse(List)),
    {reverse(Mapped), Last}.

all(Test, [Head | Tail]) -> Test(Head) andalso all(Test, Tail);
all(_, []) -> true.

any(Test, [Head | Tail]) -> Test(Head) orelse any(Test, Tail);
any(_, []) -> false.

search(Test, List) ->
    case dropwhile(fun(Item) -> not Test(Item) end, List) of
        [Found | _] -> {value, Found};
        [] -> false
    end.

partition(Test, [Head | Tail]) ->
    Passes = Test(Head),
    {Passed, Failed} = partition(Test, Tail),
    case Passes of
        true -> {[Head | Passed], Failed};
        false -> {Passed, [Head | Failed]}
    end;
partition(_, []) -> {[], []}.

takewhile(Test, List) -> element(1, splitwith(Test, List)).
dropwhile(Test, List) -> element(2, splitwith(Test, List)).

splitwith(Test, [Head | Tail] = List) ->
    case Test(Head) of
        true ->
            {Front, Back} = splitwith(Test, Tail),
            {[Head | Front], Back};
        false ->
            {[], List}
    end;
splitwith(_, []) -> {[], []}.

zipwith(Fun, As, Bs) -> [Fun(A, B) || {A, B} <- zip(As, Bs)].
zipwith3(Fun, As, Bs, Cs) -> [Fun(A, B, C) || {A, B, C} <- zip3(As, Bs, Cs)].

keymap(Fun, N, List) -> [setelement(N, Tuple, Fun(element(N, Tuple))) || Tuple <- List].

%%% Building and taking apart

seq(From, To) when From > To -> ?EXPECT(From, (?UNKNOWN(To) orelse From - 1 =:= To)), [];
seq(From, To) -> ?EXPECT(To, is_integer(To)), [From | seq(From + 1, To)].

seq(From, To, Step) when ?UNKNOWN(Step) -> '$prim':opaque(seq, From, To, Step);
seq(From, From, 0) -> [From];
seq(From, To, Step) when Step > 0, From > To; Step < 0, From < To ->
    ?EXPECT(From, (?UNKNOWN(To) orelse abs(From - To) =< abs(Step))),
    [];
seq(From, To, Step) ->
    ?EXPECT(To, (is_integer(To) andalso Step =/= 0)),
    [From | seq(From + Step, To, Step)].

duplicate(Count, _) when Count =< 0 -> ?EXPECT(Count, Count =:= 0), [];
duplicate(Count, Item) -> [Item | duplicate(Count - 1, Item)].

reverse(List) -> reverse(List, []).
reverse([Head | Tail], Done) -> reverse(Tail, [Head | Done]);
reverse([], Done) -> Done.

zip([A | As], [B | Bs]) -> [{A, B} | zip(As, Bs)];
zip([], []) -> [].

zip3([A | As], [B | Bs], [C | Cs]) -> [{A, B, C} | zip3(As, Bs, Cs)];
zip3([], [], []) -> [].

unzip([{A, B} | Pairs]) ->
    {As, Bs} = unzip(Pairs),
    {[A | As], [B | Bs]};
unzip([]) -> {[], []}.

unzip3([{A, B, C} | Triples]) ->
    {As, Bs, Cs} = unzip3(Triples),
    {[A | As], [B | Bs], [C | Cs]};
unzip3([]) -> {[], [], []}.

enumerate(List) -> enumerate(1, List).
enumerate(Index, [Head | Tail]) -> [{Index, Head} | enumerate(Index + 1, Tail)];
enumerate(_, []) -> [].

append(Lists) when ?UNKNOWN(Lists) -> '$prim':opaque(append, Lists);
append([]) -> [];
append([List]) -> List;
append([List | Lists]) -> List ++ append(Lists).
append(Front, Back) -> Front ++ Back.

flatten(List) when ?UNKNOWN(List) -> '$prim':opaque(flatten, List);
flatten([]) -> [];
flatten([Head | Tail]) when ?UNKNOWN(Head) -> flatten(Head) ++ flatten(Tail);
flatten([Head | Tail]) when is_list(Head) -> flatten(Head) ++ flatten(Tail);
flatten([Head | Tail]) -> [Head | flatten(Tail)].
flatten(List, Tail) -> flatten(List) ++ Tail.

concat(Parts) when ?UNKNOWN(Parts) -> '$prim':opaque(concat, Parts);
concat([]) -> [];
concat([Part | Parts]) -> '$prim':to_text(Part) ++ concat(Parts).

join(Separator, List) when ?UNKNOWN(List) -> '$prim':opaque(join, Separator, List);
join(_, []) -> [];
join(_, [Last]) -> [Last];
join(Separator, [Head | Tail]) -> [Head, Separator | join(Separator, Tail)].

member(Item, List) when ?UNKNOWN(List) -> '$prim':opaque(member, Item, List);
member(Item, [Item | _]) -> true;
member(Item, [_ | Tail]) -> member(Item, Tail);
member(_, []) -> false.

%% What is left of unknown nodes without this one is other nodes, or none.
delete(Node, Nodes) when ?IS(Node, node()), (?UNKNOWN(Nodes) orelse ?UNKNOWN(hd(Nodes))) -> erlang:nodes();
delete(Item, List) when ?UNKNOWN(List) -> '$prim':opaque(delete, Item, List);
delete(Item, [Item | Tail]) -> Tail;
delete(Item, [Head | Tail]) -> [Head | delete(Item, Tail)];
delete(_, []) -> [].

subtract(List, Items) when ?UNKNOWN(Items) -> [Item || Item <- List, not member(Item, Items)];
subtract(List, [Item | Items]) -> subtract(delete(Item, List), Items);
subtract(List, []) -> List.

nth(N, List) when ?UNKNOWN(List) -> '$prim':opaque(nth, N, List);
nth(N, [Last]) when ?UNKNOWN(N) -> Last;
nth(1, [Head | _]) -> Head;
nth(N, [_ | Tail]) -> nth(N - 1, Tail).

nthtail(N, List) -> element(2, split(N, List)).

last(List) when ?UNKNOWN(List) -> '$prim':opaque(last, List);
last([Last]) -> Last;
last([_ | Tail]) -> last(Tail).

droplast(List) when ?UNKNOWN(List) -> '$prim':opaque(droplast, List);
droplast([_]) -> [];
droplast([Head | Tail]) -> [Head | droplast(Tail)].

split(N, List) when ?UNKNOWN(List) ->
    {'$prim':opaque(sublist, List, N), '$prim':opaque(nthtail, N, List)};
split(N, []) when ?UNKNOWN(N) -> {[], []};
split(0, List) -> {[], List};
split(N, [Head | Tail]) ->
    {Front, Back} = split(N - 1, Tail),
    {[Head | Front], Back}.

sublist(List, Length) when ?UNKNOWN(List) -> '$prim':opaque(sublist, List, Length);
sublist([Head | Tail], Length) when Length > 0 -> [Head | sublist(Tail, Length - 1)];
sublist(List, Length) -> ?EXPECT(List, is_list(List)), ?EXPECT(Length, Length >= 0), [].
sublist(List, Start, Length) -> sublist(nthtail(Start - 1, List), Length).

sum(List) when ?UNKNOWN(List) -> '$prim':opaque(sum, List);
sum([Head | Tail]) -> Head + sum(Tail);
sum([]) -> 0.

min(List) when ?UNKNOWN(List) -> '$prim':opaque(min, List);
min([Last]) -> Last;
min([Head | Tail]) -> erlang:min(Head, min(Tail)).

max(List) when ?UNKNOWN(List) -> '$prim':opaque(max, List);
max([Last]) -> Last;
max([Head | Tail]) -> erlang:max(Head, max(Tail)).

uniq(List) when ?UNKNOWN(List) -> List;
uniq([Head | Tail]) -> [Head | delete(Head, uniq(Tail))];
uniq([]) -> [].

%%% Lists of tuples

keyfind(Key, N, List) when ?UNKNOWN(List) -> '$prim':opaque(keyfind, Key, N, List);
keyfind(Key, N, [Tuple | _]) when element(N, Tuple) == Key -> Tuple;
keyfind(Key, N, [_ | Tail]) -> keyfind(Key, N, Tail);
keyfind(_, N, []) -> ?EXPECT(N, (is_integer(N) andalso N > 0)), false.

keysearch(Key, N, List) ->
    case keyfind(Key, N, List) of
        false -> false;
        Tuple -> {value, Tuple}
    end.

keymember(Key, N, List) -> keyfind(Key, N, List) =/= false.

keytake(Key, N, List) ->
    case keyfind(Key, N, List) of
        false -> false;
        Tuple -> {value, Tuple, keydelete(Key, N, List)}
    end.

keydelete(Key, N, List) when ?UNKNOWN(List) -> '$prim':opaque(keydelete, Key, N, List);
keydelete(Key, N, [Tuple | Tail]) when element(N, Tuple) == Key -> Tail;
keydelete(Key, N, [Head | Tail]) -> [Head | keydelete(Key, N, Tail)];
keydelete(_, N, []) -> ?EXPECT(N, (is_integer(N) andalso N > 0)), [].

keystore(Key, N, List, New) when ?UNKNOWN(List) -> [New | keydelete(Key, N, List)];
keystore(Key, N, [Tuple | Tail], New) when element(N, Tuple) == Key -> [New | Tail];
keystore(Key, N, [Head | Tail], New) -> [Head | keystore(Key, N, Tail, New)];
keystore(_, _, [], New) -> [New].

keyreplace(Key, N, List, New) when ?UNKNOWN(List) -> [New | keydelete(Key, N, List)];
keyreplace(Key, N, [Tuple | Tail], New) when element(N, Tuple) == Key -> [New | Tail];
keyreplace(Key, N, [Head | Tail], New) -> [Head | keyreplace(Key, N, Tail, New)];
keyreplace(_, _, [], _) -> [].

%%% Sorting

%% A pair is sorted exactly, since it can be a locking order. Longer lists leave unknowns where
%% they are, or each permutation would be a path.
sort(List) when ?UNKNOWN(List) -> List;
sort([A, B]) when B < A -> [B, A];
sort([_, _] = Pair) -> Pair;
sort(List) -> sort(fun in_order/2, List).

sort(_, List) when ?UNKNOWN(List) -> List;
sort(InOrder, [Head | Tail]) -> insert(InOrder, Head, sort(InOrder, Tail));
sort(_, []) -> [].

insert(_, Item, List) when ?UNKNOWN(List) -> [Item | List];
insert(InOrder, Item, [Head | Tail] = List) ->
    case InOrder(Item, Head) of
        Ordered when ?IS(Ordered, false) -> [Head | insert(InOrder, Item, Tail)];
        _ -> [Item | List]
    end;
insert(_, Item, []) -> [Item].

in_order(A, B) when ?UNKNOWN(A); ?UNKNOWN(B) -> true;
in_order(A, B) when ?UNKNOWN(element(1, A)); ?UNKNOWN(element(1, B)) -> true;
in_order(A, B) -> A =< B.

usort(List) -> sort(uniq(?COMPARED(List))).

%% Of a run that the order takes for equal, the first stays.
usort(InOrder, List) -> firsts(InOrder, sort(InOrder, List)).

firsts(_, List) when ?UNKNOWN(List) -> List;
firsts(_, [_ | Tail] = List) when ?UNKNOWN(Tail) -> List;
firsts(InOrder, [First, Second | Tail]) ->
    case InOrder(Second, First) of
        IsSame when ?IS(IsSame, true) -> firsts(InOrder, [First | Tail]);
        _ -> [First | firsts(InOrder, [Second | Tail])]
    end;
firsts(_, Short) -> Short.

%% See ?COMPARED.
'$compared'(Term) ->
    '$has_whole_float'(Term) andalso ?CUT,
    Term.

'$has_whole_float'(Term) when ?UNKNOWN(Term) -> false;
'$has_whole_float'([Head | Tail]) -> '$has_whole_float'(Head) orelse '$has_whole_float'(Tail);
'$has_whole_float'(Term) when is_tuple(Term) -> '$has_whole_float'(tuple_to_list(Term));
'$has_whole_float'(Term) when is_map(Term) -> '$has_whole_float'('$prim':map_to_list(Term));
'$has_whole_float'(Term) -> is_float(Term) andalso '$prim':round(Term) == Term.

keysort(_, List) when ?UNKNOWN(List) -> List;
keysort(N, [A, B]) when element(N, B) < element(N, A) -> [B, A];
keysort(_, [_, _] = Pair) -> Pair;
keysort(N, List) -> sort(fun(A, B) -> in_order(element(N, A), element(N, B)) end, List).

ukeysort(N, List) -> keysort(N, first_of_each_key(N, List)).

first_of_each_key(_, List) when ?UNKNOWN(List) -> List;
first_of_each_key(N, [Head | Tail]) ->
    [Head | keydelete(element(N, Head), N, first_of_each_key(N, Tail))];
first_of_each_key(_, []) -> [].

merge(Lists) -> sort(append(Lists)).
merge(As, Bs) -> sort(As ++ Bs).
umerge(As, Bs) -> usort(As ++ Bs).
