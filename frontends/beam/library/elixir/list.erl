%% List.
-module('Elixir.List').
-include("library_model.hrl").

-export([wrap/1, first/1, first/2, last/1, last/2, flatten/1, duplicate/2, delete/2, foldl/3, foldr/3,
         to_tuple/1, to_atom/1, to_string/1, keyfind/3, keyfind/4, 'keymember?'/3, keydelete/3,
         keystore/4, keyreplace/4, keytake/3, pop_at/2, delete_at/2, replace_at/3, update_at/3]).

wrap(Value) when ?UNKNOWN(Value) -> '$prim':opaque(wrap, Value);
wrap(nil) -> [];
wrap(List) when is_list(List) -> List;
wrap(Value) -> [Value].

first(List) -> first(List, nil).
first([Head | _], _) -> Head;
first([], Default) -> Default.
last(List) -> last(List, nil).
last([], Default) -> Default;
last(List, _) -> lists:last(List).

flatten(List) -> lists:flatten(List).
duplicate(Item, Count) -> lists:duplicate(Count, Item).
delete(List, Item) -> lists:delete(Item, List).
foldl(List, Acc, Fun) -> lists:foldl(Fun, Acc, List).
foldr(List, Acc, Fun) -> lists:foldr(Fun, Acc, List).
to_tuple(List) -> list_to_tuple(List).
to_atom(Text) -> erlang:list_to_atom(Text).
to_string(Text) -> '$prim':text_to_bytes('$prim':to_text(Text)).

keyfind(List, Key, Index) -> keyfind(List, Key, Index, nil).
keyfind(List, Key, Index, Default) ->
    case lists:keyfind(Key, Index + 1, List) of
        Found when ?IS(Found, false) -> Default;
        Found -> Found
    end.
'keymember?'(List, Key, Index) -> lists:keymember(Key, Index + 1, List).
keydelete(List, Key, Index) -> lists:keydelete(Key, Index + 1, List).
keystore(List, Key, Index, New) -> lists:keystore(Key, Index + 1, List, New).
keyreplace(List, Key, Index, New) -> lists:keyreplace(Key, Index + 1, List, New).
keytake(List, Key, Index) ->
    case lists:keytake(Key, Index + 1, List) of
        {value, Found, Rest} -> {Found, Rest};
        false -> nil
    end.

pop_at(List, Index) -> {'Elixir.Enum':at(List, Index), delete_at(List, Index)}.
delete_at(List, Index) -> at_index(List, Index, fun(_) -> [] end).
replace_at(List, Index, New) -> at_index(List, Index, fun(_) -> [New] end).
update_at(List, Index, Fun) -> at_index(List, Index, fun(Old) -> [Fun(Old)] end).

%%% Internal

at_index(List, Index, _) when ?UNKNOWN(List) -> '$prim':opaque(changed, List, Index);
at_index(List, Index, Fun) when not ?UNKNOWN(Index), Index < 0, Index + length(List) >= 0 ->
    at_index(List, Index + length(List), Fun);
at_index([Head | Tail], 0, Fun) -> Fun(Head) ++ Tail;
at_index([Head | Tail], Index, Fun) -> [Head | at_index(Tail, Index - 1, Fun)];
at_index([], _, _) -> [].
