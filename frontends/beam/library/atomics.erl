%% Arrays of counters. Outside a closed program their values are not followed.
-module(atomics).
-include("library_model.hrl").

-ifdef(CLOSED).
-export([new/2, get/2, put/3, add/3, add_get/3, sub/3, sub_get/3, exchange/3, compare_exchange/4]).

-atomic([add_get/3, exchange/3, compare_exchange/4]).
-compile({no_auto_import, [get/1, put/2]}).

new(Size, _) ->
    Array = '$prim':new_reference(),
    '$prim':store_create(Array),
    '$prim':store_put(Array, size, Size),
    Array.

get(Array, Index) ->
    case '$prim':store_get(Array, size) of
        {ok, Size} -> ?EXPECT(Index, (?UNKNOWN(Size) orelse (Index >= 1 andalso Index =< Size)));
        _ -> ok
    end,
    case '$prim':store_get(Array, Index) of
        {ok, Value} -> Value;
        error -> 0;
        unknown -> '$prim':unknown()
    end.

put(Array, Index, Value) ->
    exchange(Array, Index, Value),
    ok.

add(Array, Index, Step) ->
    add_get(Array, Index, Step),
    ok.

add_get(Array, Index, Step) ->
    '$prim':yield(Array),
    Sum = get(Array, Index) + Step,
    '$prim':store_put(Array, Index, Sum),
    Sum.

sub(Array, Index, Step) -> add(Array, Index, -Step).
sub_get(Array, Index, Step) -> add_get(Array, Index, -Step).

exchange(Array, Index, Value) ->
    '$prim':yield(Array),
    Old = get(Array, Index),
    '$prim':store_put(Array, Index, Value),
    Old.

compare_exchange(Array, Index, Expected, Value) ->
    '$prim':yield(Array),
    case get(Array, Index) of
        Expected -> '$prim':store_put(Array, Index, Value), ok;
        Other -> Other
    end.
-endif.
