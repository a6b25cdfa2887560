%% Keyword lists.
-module('Elixir.Keyword').
-include("library_model.hrl").

-export([new/0, new/1, new/2, to_list/1, get/2, get/3, get_lazy/3, get_values/2, '$option'/3, fetch/2,
         'fetch!'/2, 'has_key?'/2, keys/1, values/1, put/3, put_new/3, put_new_lazy/3, update/4,
         'update!'/3, delete/2, pop/2, pop/3, 'pop!'/2, pop_lazy/3, take/2, drop/2, split/2, merge/2,
         merge/3, 'validate!'/2, filter/2, reject/2]).

new() -> [].
new(Pairs) -> merge([], 'Elixir.Enum':to_list(Pairs)).
new(Items, Fun) -> new('Elixir.Enum':map(Items, Fun)).
to_list(List) -> List.

get(List, Key) -> get(List, Key, nil).
get(List, Key, Default) ->
    case List of
        _ when ?UNKNOWN(List) -> given(List, Key, Default);
        [{Key, Value} | _] -> Value;
        [_ | Rest] -> get(Rest, Key, Default);
        [] -> Default
    end.
get_lazy(List, Key, Fun) ->
    case fetch(List, Key) of
        {ok, Value} -> Value;
        error -> Fun()
    end.
get_values(List, Key) -> [Value || {Own, Value} <- List, Own =:= Key].

%% An option as the models read it: what is unknown leaves the default in place.
'$option'(List, Key, Default) ->
    case List of
        _ when ?UNKNOWN(List) -> Default;
        [Head | Rest] when ?UNKNOWN(Head) -> '$option'(Rest, Key, Default);
        [{Key, Value} | _] -> Value;
        [_ | Rest] -> '$option'(Rest, Key, Default);
        _ -> Default
    end.

fetch(List, Key) ->
    case List of
        _ when ?UNKNOWN(List) -> case 'has_key?'(List, Key) of true -> {ok, get(List, Key)}; _ -> error end;
        [{Key, Value} | _] -> {ok, Value};
        [_ | Rest] -> fetch(Rest, Key);
        [] -> error
    end.
'fetch!'(List, Key) ->
    case List of
        _ when ?UNKNOWN(List) -> get(List, Key);
        [{Key, Value} | _] -> Value;
        [_ | Rest] -> 'fetch!'(Rest, Key);
        [] -> error({badkey, Key})
    end.
'has_key?'(List, Key) when ?UNKNOWN(List) -> '$prim':opaque(has_key, List, Key) =:= true;
'has_key?'([{Key, _} | _], Key) -> true;
'has_key?'([_ | Rest], Key) -> 'has_key?'(Rest, Key);
'has_key?'([], _) -> false.

keys(List) when ?UNKNOWN(List) -> '$prim':opaque(keys, List);
keys(List) -> [Key || {Key, _} <- List].
values(List) -> [Value || {_, Value} <- List].

put(List, Key, Value) -> [{Key, Value} | delete(List, Key)].
put_new(List, Key, Value) when ?UNKNOWN(List) -> [{Key, given(List, Key, Value)} | List];
put_new(List, Key, Value) ->
    case 'has_key?'(List, Key) of
        true -> List;
        false -> [{Key, Value} | List]
    end.
put_new_lazy(List, Key, Fun) ->
    case 'has_key?'(List, Key) of
        true -> List;
        false -> [{Key, Fun()} | List]
    end.
update(List, Key, Default, Fun) ->
    case fetch(List, Key) of
        {ok, Old} -> lists:keyreplace(Key, 1, List, {Key, Fun(Old)});
        error -> List ++ [{Key, Default}]
    end.
'update!'(List, Key, Fun) -> lists:keyreplace(Key, 1, List, {Key, Fun('fetch!'(List, Key))}).

delete(List, Key) -> drop(List, [Key]).
pop(List, Key) -> pop(List, Key, nil).
pop(List, Key, Default) -> {get(List, Key, Default), delete(List, Key)}.
'pop!'(List, Key) -> {'fetch!'(List, Key), delete(List, Key)}.
pop_lazy(List, Key, Fun) -> {get_lazy(List, Key, Fun), delete(List, Key)}.
take(List, Keys) -> select(List, Keys, true).
drop(List, Keys) -> select(List, Keys, false).
split(List, Keys) -> {take(List, Keys), drop(List, Keys)}.

%% What is not known comes last, where it hides nothing.
merge(Old, New) when ?UNKNOWN(Old) -> New ++ Old;
merge(Old, New) when ?UNKNOWN(New) -> [{Key, given(New, Key, Value)} || {Key, Value} <- Old] ++ New;
merge(Old, New) -> drop(Old, keys(New)) ++ New.

merge(Old, New, Fun) ->
    lists:foldl(fun({Key, Value}, All) -> update(All, Key, Value, fun(Own) -> Fun(Key, Own, Value) end) end, Old, New).

'validate!'(List, Allowed) when ?UNKNOWN(Allowed) -> List;
'validate!'(List, Allowed) ->
    ?EXPECT(List, lists:all(fun({Key, _}) -> lists:member(Key, Allowed) orelse lists:keymember(Key, 1, Allowed) end, List)),
    with_defaults(List, Allowed).

with_defaults(List, Allowed) when ?UNKNOWN(Allowed) -> List;
with_defaults(List, [{Key, Default} | Allowed]) -> with_defaults(put_new(List, Key, Default), Allowed);
with_defaults(List, [_ | Allowed]) -> with_defaults(List, Allowed);
with_defaults(List, []) -> List.

filter(List, Fun) -> 'Elixir.Enum':filter(List, Fun).
reject(List, Fun) -> 'Elixir.Enum':reject(List, Fun).

%%% Internal

%% Of a list that is not known. A default that names a module or a process stays.
given(List, Key, Default) when ?UNKNOWN(Default); Default =:= nil -> '$prim':opaque(get, List, Key);
given(List, Key, Default) when is_boolean(Default) -> '$prim':opaque(get, List, Key) =:= true;
given(_, Key, Default) when is_atom(Default); is_tuple(Default); is_pid(Default) -> '$prim':configured(Key, Default);
given(List, Key, _) -> '$prim':opaque(get, List, Key).

select(List, Keys, _) when ?UNKNOWN(List); ?UNKNOWN(Keys) -> List;
select([{Key, _} = Pair | Rest], Keys, IsWanted) ->
    case lists:member(Key, Keys) =:= IsWanted of
        true -> [Pair | select(Rest, Keys, IsWanted)];
        false -> select(Rest, Keys, IsWanted)
    end;
select([], _, _) -> [].
