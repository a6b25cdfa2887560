%% Property lists. An entry that is wholly unknown is taken to have some other key.
-module(proplists).
-include("library_model.hrl").

-export([lookup/2, lookup_all/2, get_value/2, get_value/3, get_all_values/2, get_bool/2,
         is_defined/2, get_keys/1, delete/2, unfold/1, to_map/1, from_map/1]).

-define(HAS_KEY(Entry, Key), (not ?UNKNOWN(Entry) andalso element(1, Entry) =:= Key)).

lookup(Key, List) when ?UNKNOWN(List) -> '$prim':opaque(lookup, Key, List);
lookup(Key, [Entry | _]) when ?HAS_KEY(Entry, Key) -> Entry;
lookup(Key, [Flag | _]) when not ?UNKNOWN(Flag), is_atom(Flag), Flag =:= Key -> {Flag, true};
lookup(Key, [_ | Rest]) -> lookup(Key, Rest);
lookup(_, []) -> none.

lookup_all(Key, List) when ?UNKNOWN(List) -> '$prim':opaque(lookup_all, Key, List);
lookup_all(Key, [Entry | Rest]) ->
    case lookup(Key, [Entry]) of
        none -> lookup_all(Key, Rest);
        Found -> [Found | lookup_all(Key, Rest)]
    end;
lookup_all(_, []) -> [].

get_value(Key, List) -> get_value(Key, List, undefined).
get_value(Key, List, Default) ->
    case lookup(Key, List) of
        Found when ?UNKNOWN(Found) -> '$prim':opaque(get_value, Found, Default);
        {_, Value} -> Value;
        _ -> Default
    end.

get_all_values(Key, List) when ?UNKNOWN(List) -> '$prim':opaque(get_all_values, Key, List);
get_all_values(Key, List) -> [Value || {_, Value} <- lookup_all(Key, List)].

get_bool(Key, List) -> get_value(Key, List, false) =:= true.
is_defined(Key, List) -> lookup(Key, List) =/= none.

get_keys(List) when ?UNKNOWN(List) -> '$prim':opaque(get_keys, List);
get_keys(List) -> lists:uniq([element(1, Entry) || Entry <- unfold(List)]).

delete(Key, List) when ?UNKNOWN(List) -> '$prim':opaque(delete, Key, List);
delete(Key, [Entry | Rest]) ->
    case lookup(Key, [Entry]) of
        none -> [Entry | delete(Key, Rest)];
        _ -> delete(Key, Rest)
    end;
delete(_, []) -> [].

unfold(List) when ?UNKNOWN(List) -> List;
unfold([Flag | Rest]) when not ?UNKNOWN(Flag), is_atom(Flag) -> [{Flag, true} | unfold(Rest)];
unfold([Entry | Rest]) -> [Entry | unfold(Rest)];
unfold([]) -> [].

to_map(List) when ?UNKNOWN(List) -> '$prim':opaque(to_map, List);
to_map([Entry | Rest]) when ?UNKNOWN(Entry) -> to_map(Rest);
to_map([{Key, Value} | Rest]) -> '$prim':map_put(Key, Value, to_map(Rest));
to_map([Flag | Rest]) when is_atom(Flag) -> '$prim':map_put(Flag, true, to_map(Rest));
to_map([_ | Rest]) -> to_map(Rest);
to_map([]) -> #{}.

from_map(Map) -> '$prim':map_to_list(Map).
