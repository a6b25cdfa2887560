%% The brackets after a map or a keyword list. The accessors of a path are tuples here, and not funs.
-module('Elixir.Access').
-include("library_model.hrl").

-export([get/2, get/3, fetch/2, pop/2, key/1, key/2, 'key!'/1, all/0, at/1, 'at!'/1, elem/1, '$get'/2,
         '$put'/3]).

get(Data, Key) -> get(Data, Key, nil).
get(Data, Key, Default) when ?UNKNOWN(Data) -> 'Elixir.Map':get(Data, Key, Default);
get(#{'__struct__' := Kind} = Struct, Key, Default) when not ?UNKNOWN(Kind) ->
    case ?OF_STRUCT(fetch(Struct, Key), {ok, ?CUT}) of
        {ok, Value} -> Value;
        error -> Default
    end;
get(Data, Key, Default) when is_map(Data) -> 'Elixir.Map':get(Data, Key, Default);
get(Data, Key, Default) when is_list(Data) -> 'Elixir.Keyword':get(Data, Key, Default);
get(nil, _, Default) -> Default.

fetch(Data, Key) when ?UNKNOWN(Data) -> maps:find(Key, Data);
fetch(#{'__struct__' := Kind} = Struct, Key) when not ?UNKNOWN(Kind) -> ?OF_STRUCT(fetch(Struct, Key), ?CUT);
fetch(Data, Key) when is_map(Data) -> maps:find(Key, Data);
fetch(nil, _) -> error;
fetch(Data, Key) -> 'Elixir.Keyword':fetch(Data, Key).

pop(Data, Key) when ?UNKNOWN(Data) -> 'Elixir.Map':pop(Data, Key);
pop(#{'__struct__' := Kind} = Struct, Key) when not ?UNKNOWN(Kind) -> ?OF_STRUCT(pop(Struct, Key), ?CUT);
pop(Data, Key) when is_map(Data) -> 'Elixir.Map':pop(Data, Key);
pop(nil, _) -> {nil, nil};
pop(Data, Key) -> 'Elixir.Keyword':pop(Data, Key).

key(Key) -> key(Key, nil).
key(Key, Default) -> {'$key', Key, Default}.
'key!'(Key) -> key(Key, nil).

all() -> accessor().
at(_) -> accessor().
'at!'(_) -> accessor().
elem(_) -> accessor().

'$get'(Data, Key) when ?UNKNOWN(Key) -> get(Data, Key);
'$get'(Data, _) when ?IS(Data, nil) -> nil;
'$get'(_, Key) when is_function(Key) -> ?CUT;
'$get'(Data, {'$key', Key, Default}) -> 'Elixir.Map':get(Data, Key, Default);
'$get'(_, '$accessor') -> ?UNMODELLED;
'$get'(Data, Key) -> get(Data, Key).

'$put'(Data, Key, Value) when not ?UNKNOWN(Key), ?IS(element(1, Key), '$key') -> '$prim':map_put(element(2, Key), Value, Data);
'$put'(_, Key, _) when ?IS(Key, '$accessor') -> ?UNMODELLED;
'$put'(Data, Key, Value) when not ?UNKNOWN(Data), is_list(Data) -> 'Elixir.Keyword':put(Data, Key, Value);
'$put'(Data, Key, Value) when ?UNKNOWN(Data) -> '$prim':map_put(Key, Value, Data);
'$put'(#{'__struct__' := Kind} = Struct, Key, Value) when not ?UNKNOWN(Kind) ->
    %% The old value has been read by `fetch/2`, which Elixir does not call for an update.
    ?GAP,
    element(2, ?OF_STRUCT(get_and_update(Struct, Key, fun(_) -> {nil, Value} end), {nil, ?CUT}));
'$put'(Data, Key, Value) -> '$prim':map_put(Key, Value, Data).

%%% Internal

accessor() -> '$accessor'.
