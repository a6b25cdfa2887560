%% A stream holds a fun that gives `done`, or its first element and a stream of the rest.
-module('Elixir.Stream').
-include("library_model.hrl").

-export(['$lazy'/1, '$next'/1, '$force'/1, '$each'/2, '$reduce'/3, '$reduce_while'/3, '$take'/2,
         '$take_while'/2, '$find'/2, '$find_value'/2, '$any?'/2, '$all?'/2, '$at'/2, run/1, map/2,
         each/2, filter/2, reject/2, flat_map/2, with_index/1, with_index/2, scan/3, drop/2, uniq/1,
         uniq_by/2, take_while/2, drop_while/2, take/2, transform/3, transform/4, chunk_every/2,
         concat/1, concat/2, zip/2, repeatedly/1, cycle/1, iterate/2, interval/1, unfold/2,
         resource/3]).

'$lazy'(Next) -> #{'__struct__' => ?MODULE, '$next' => Next}.

'$next'(Items) when ?UNKNOWN(Items); is_list(Items) ->
    case Items of
        [Item | Rest] -> {Item, Rest};
        [] -> done
    end;
'$next'(#{'__struct__' := Kind, '$next' := Next}) when ?IS(Kind, ?MODULE) -> Next();
'$next'(Items) -> '$next'('Elixir.Enum':to_list(Items)).

%% The elements of a stream. Anything else stays as it is.
'$force'(#{'__struct__' := Kind} = Stream) when not ?UNKNOWN(Stream), ?IS(Kind, ?MODULE) -> drain(Stream);
'$force'(Items) -> Items.

%% The functions of Enum that need not get to the end, or that must take one element at a time.
'$each'(Items, Fun) -> run(each(Items, Fun)).
'$reduce'(Items, Acc, Fun) -> '$reduce_while'(Items, Acc, fun(Item, Last) -> {cont, Fun(Item, Last)} end).
'$reduce_while'(Items, Acc, Fun) ->
    case '$next'(Items) of
        {Item, Rest} ->
            case Fun(Item, Acc) of
                {cont, Next} -> '$reduce_while'(Rest, Next, Fun);
                {halt, Last} -> Last
            end;
        done ->
            Acc
    end.
'$take'(Items, Count) when not ?UNKNOWN(Count), Count < 0 -> 'Elixir.Enum':take(drain(Items), Count);
'$take'(Items, Count) -> drain(take(Items, Count)).
'$take_while'(Items, Fun) -> drain(take_while(Items, Fun)).
'$find'(Items, Fun) -> 'Elixir.List':first('$take'(filter(Items, Fun), 1)).
'$find_value'(Items, Fun) -> '$find'(map(Items, Fun), fun(Value) -> Value end).
'$any?'(Items, Fun) -> '$take'(filter(Items, Fun), 1) =/= [].
'$all?'(Items, Fun) -> '$take'(reject(Items, Fun), 1) =:= [].
'$at'(Items, Index) when not ?UNKNOWN(Index), Index < 0 -> 'Elixir.Enum':at(drain(Items), Index);
'$at'(Items, Index) -> 'Elixir.List':first('$take'(drop(Items, Index), 1)).

run(Items) ->
    case '$next'(Items) of
        {_, Rest} -> run(Rest);
        done -> ok
    end.

map(Items, Fun) -> stage(Items, fun(Item, Rest) -> {Fun(Item), map(Rest, Fun)} end).
each(Items, Fun) -> map(Items, fun(Item) -> Fun(Item), Item end).
filter(Items, Fun) -> flat_map(Items, fun(Item) -> [Item || ?HOLDS(Fun(Item))] end).
reject(Items, Fun) -> filter(Items, fun(Item) -> not ?HOLDS(Fun(Item)) end).
flat_map(Items, Fun) -> stage(Items, fun(Item, Rest) -> '$next'(concat(Fun(Item), flat_map(Rest, Fun))) end).
with_index(Items) -> with_index(Items, 0).
with_index(Items, First) -> transform(Items, First, fun(Item, Index) -> {[{Item, Index}], Index + 1} end).
scan(Items, Acc, Fun) -> transform(Items, Acc, fun(Item, Last) -> Next = Fun(Item, Last), {[Next], Next} end).
drop(Items, Count) -> transform(Items, Count, fun(Item, Left) -> {[Item || Left =< 0], Left - 1} end).
uniq(Items) -> uniq_by(Items, fun(Item) -> Item end).
uniq_by(Items, Fun) ->
    transform(Items, [], fun(Item, Seen) -> Key = Fun(Item), {[Item || not lists:member(Key, Seen)], [Key | Seen]} end).
take_while(Items, Fun) ->
    transform(Items, none, fun(Item, _) -> {case ?HOLDS(Fun(Item)) of true -> [Item]; false -> halt end, none} end).
drop_while(Items, Fun) ->
    transform(Items, true, fun(Item, Drops) -> Still = Drops andalso ?HOLDS(Fun(Item)), {[Item || not Still], Still} end).

take(_, Count) when Count =< 0 -> [];
take(Items, Count) -> stage(Items, fun(Item, Rest) -> {Item, take(Rest, Count - 1)} end).

transform(Items, Acc, Fun) ->
    stage(Items, fun(Item, Rest) ->
        case Fun(Item, Acc) of
            {Halt, _} when ?IS(Halt, halt) -> done;
            {More, Next} -> '$next'(concat(More, transform(Rest, Next, Fun)))
        end
    end).

%% The last fun runs only if the elements come to their end.
transform(Items, Open, Fun, Close) ->
    Read = fun({Left, Acc}) ->
        case '$next'(Left) of
            {Item, Rest} ->
                {More, Next} = Fun(Item, Acc),
                {More, {Rest, Next}};
            done ->
                {halt, {[], Acc}}
        end
    end,
    resource(fun() -> {Items, Open()} end, Read, fun({_, Acc}) -> Close(Acc) end).

chunk_every(Items, Count) ->
    '$lazy'(fun() ->
        case chunk(Items, Count) of
            {[], _} -> done;
            {Chunk, Rest} -> {Chunk, chunk_every(Rest, Count)}
        end
    end).

concat(Streams) -> flat_map(Streams, fun(Items) -> Items end).
concat(Front, Back) ->
    '$lazy'(fun() ->
        case '$next'(Front) of
            {Item, Rest} when ?IS(Rest, []) -> {Item, Back};
            {Item, Rest} -> {Item, concat(Rest, Back)};
            done -> '$next'(Back)
        end
    end).

zip(As, Bs) ->
    stage(As, fun(A, RestOfAs) ->
        case '$next'(Bs) of
            {B, RestOfBs} -> {{A, B}, zip(RestOfAs, RestOfBs)};
            done -> done
        end
    end).

repeatedly(Fun) -> '$lazy'(fun() -> {Fun(), repeatedly(Fun)} end).
cycle(Items) -> concat(Items, '$lazy'(fun() -> '$next'(cycle(Items)) end)).
iterate(First, Fun) -> '$lazy'(fun() -> {First, '$lazy'(fun() -> '$next'(iterate(Fun(First), Fun)) end)} end).
interval(Time) -> map(iterate(0, fun(Count) -> Count + 1 end), fun(Count) -> timer:sleep(Time), Count end).
unfold(Acc, Fun) ->
    '$lazy'(fun() ->
        case Fun(Acc) of
            {Item, Next} -> {Item, unfold(Next, Fun)};
            nil -> done
        end
    end).

%% The last fun runs only if the resource itself halts.
resource(Open, Read, Close) -> '$lazy'(fun() -> ?GAP, read(Open(), Read, Close) end).

%%% Internal

stage(Items, Step) ->
    '$lazy'(fun() ->
        case '$next'(Items) of
            {Item, Rest} -> Step(Item, Rest);
            done -> done
        end
    end).

drain(Items) ->
    case '$next'(Items) of
        {Item, Rest} -> [Item | drain(Rest)];
        done -> []
    end.

chunk(Items, Count) ->
    case Count > 0 andalso '$next'(Items) of
        {Item, Rest} ->
            {Chunk, Left} = chunk(Rest, Count - 1),
            {[Item | Chunk], Left};
        done -> {[], []};
        false -> {[], Items}
    end.

read(Acc, Read, Close) ->
    case Read(Acc) of
        {Halt, Last} when ?IS(Halt, halt) ->
            Close(Last),
            done;
        {Items, Next} ->
            '$next'(concat(Items, '$lazy'(fun() -> read(Next, Read, Close) end)))
    end.
