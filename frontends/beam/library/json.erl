%% An encoder that is a fun. The text is not computed.
-module(json).
-include("library_model.hrl").

-ifdef(TEXT_FUNS).
-export([encode/2, encode_value/2, encode_list/2, encode_map/2, encode_key_value_list/2]).

encode(Term, Encode) -> Encode(Term, Encode).

encode_value(List, Encode) when not ?UNKNOWN(List), is_list(List) -> encode_list(List, Encode);
encode_value(Map, Encode) when not ?UNKNOWN(Map), is_map(Map) -> encode_map(Map, Encode);
encode_value(_, _) -> ?UNMODELLED.

encode_list(List, Encode) ->
    [Encode(Item, Encode) || Item <- List],
    ?UNMODELLED.

encode_map(Map, Encode) -> encode_list(maps:values(Map), Encode).
encode_key_value_list(Pairs, Encode) -> encode_list([Value || {_, Value} <- Pairs], Encode).
-endif.
