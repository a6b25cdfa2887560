%% One store for the node. A key that this run did not put may have been put before it.
-module(persistent_term).

-export([put/2, get/0, get/1, get/2, erase/1]).

-atomic([erase/1]).

-define(TERMS, '$persistent_terms').

put(Key, Value) -> '$prim':store_put(?TERMS, Key, Value).

get() -> '$prim':store_all(?TERMS).

get(Key) ->
    case '$prim':store_get(?TERMS, Key) of
        {ok, Value} -> Value;
        _ -> missing(Key)
    end.

-ifdef(ALL_TERMS).
missing(_) -> error(badarg).
-else.
missing(Key) -> '$prim':opaque(persistent_term, Key).
-endif.

%% A caller with a default expects the key to be missing until the program puts it.
get(Key, Default) ->
    case '$prim':store_get(?TERMS, Key) of
        {ok, Value} -> Value;
        _ -> Default
    end.

erase(Key) ->
    '$prim':yield(?TERMS),
    case '$prim':store_get(?TERMS, Key) of
        {ok, _} ->
            '$prim':store_delete(?TERMS, Key),
            true;
        _ ->
            false
    end.
