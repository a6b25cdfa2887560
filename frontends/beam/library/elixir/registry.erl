%% Registry. Its tables are read and written by its callers, so it has no process here. A unique key
%% is a name, and a duplicate one a group.
-module('Elixir.Registry').
-include("library_model.hrl").

-export([child_spec/1, start_link/1, start_link/2, register/3, unregister/2, lookup/2, values/3,
         dispatch/3, dispatch/4, update_value/3, put_meta/3, meta/2, count/1, count_match/3,
         count_select/2, keys/2, match/3, match/4, select/2, whereis_name/1, '$expect'/1]).

-atomic([join/3, leave/2]).

-define(VIA(Registry, Key), {via, 'Elixir.Registry', {Registry, Key}}).

%% Each has a store of its name, which maps '$keys' to its kind of keys, {Key, entries} to a list of
%% {Pid, Value}, and {'$meta' | '$value', Key} to a value.

child_spec(Options) ->
    #{id => 'Elixir.Keyword':'$option'(Options, name, ?MODULE), type => supervisor,
      start => {?MODULE, start_link, [Options]}}.

start_link(Options) ->
    ?IS('Elixir.Keyword':'$option'(Options, listeners, []), []) orelse ?CUT,
    Registry = 'Elixir.Keyword':'$option'(Options, name, '$prim':unknown()),
    Keys = 'Elixir.Keyword':'$option'(Options, keys, '$prim':unknown()),
    ?UNKNOWN(Registry) orelse ?UNKNOWN(Keys) orelse '$prim':store_put(Registry, '$keys', Keys),
    {ok, proc_lib:spawn_link(fun rest/0)}.
start_link(Keys, Registry) -> start_link([{keys, Keys}, {name, Registry}]).

register(Registry, Key, Value) ->
    Keys = keys_of(Registry),
    case Keys =:= duplicate orelse '$prim':register(?VIA(Registry, Key), self()) of
        IsFree when ?IS(IsFree, false), Keys =:= unique ->
            {error, {already_registered, whereis_name({Registry, Key})}};
        _ ->
            join(Registry, Key, Value),
            {ok, '$prim':unknown()}
    end.

unregister(Registry, Key) ->
    ?IS(whereis_name({Registry, Key}), self()) andalso '$prim':unregister(?VIA(Registry, Key)),
    leave(Registry, Key).

lookup(Registry, Key) ->
    case {keys_of(Registry), entries(Registry, Key)} of
        {duplicate, Entries} -> Entries;
        {_, [_ | _] = Entries} -> Entries;
        {Keys, []} ->
            case whereis_name({Registry, Key}) of
                Pid when ?FOUND(Pid) -> [{Pid, ?IF_CLOSED(expected(Registry, Key), '$prim':unknown())}];
                %% A search that has not started the registry has not seen all who are in it.
                _ when Keys =:= either, ?UNKNOWN(Key) -> ?IF_CLOSED([], [{'$prim':unknown(), '$prim':unknown()} || '$prim':unknown()]);
                _ -> []
            end
    end.

values(Registry, Key, Pid) -> [Value || {Own, Value} <- lookup(Registry, Key), Own =:= Pid].

dispatch(Registry, Key, Callback) -> dispatch(Registry, Key, Callback, []).
dispatch(Registry, Key, Callback, Options) ->
    ?IS('Elixir.Keyword':'$option'(Options, parallel, false), false) orelse ?CUT,
    case {lookup(Registry, Key), Callback} of
        {[], _} -> ok;
        {Entries, {M, F, Args}} -> apply(M, F, [Entries | Args]);
        {Entries, _} -> Callback(Entries)
    end,
    ok.

update_value(Registry, Key, Fun) ->
    case values(Registry, Key, self()) of
        [Old | _] ->
            New = Fun(Old),
            leave(Registry, Key),
            join(Registry, Key, New),
            {New, Old};
        [] ->
            error
    end.

put_meta(Registry, Key, Value) -> '$prim':store_put(Registry, {'$meta', Key}, Value).
meta(Registry, Key) ->
    case '$prim':store_get(Registry, {'$meta', Key}) of
        {ok, _} = Found -> Found;
        _ -> ?UNMODELLED
    end.

count(_) -> ?UNMODELLED.
count_match(_, _, _) -> ?UNMODELLED.
count_select(_, _) -> ?UNMODELLED.
keys(_, _) -> ?UNMODELLED.
match(_, _, _) -> ?UNMODELLED.
match(_, _, _, _) -> ?UNMODELLED.
select(_, _) -> ?UNMODELLED.

whereis_name(Name) -> gen:'$locate_entry'(?VIA(element(1, Name), element(2, Name)), undefined).

%% A name may come with a value.
'$expect'({Registry, Key, Value}) -> '$prim':store_put(Registry, {'$value', Key}, Value);
'$expect'(_) -> ok.

%%% Internal

-ifdef(CLOSED).
expected(Registry, Key) ->
    case '$prim':store_get(Registry, {'$value', Key}) of
        {ok, Value} -> Value;
        _ -> nil
    end.
-endif.

%% Its process ends with its supervisor, and does nothing else.
rest() -> timer:sleep(infinity).

keys_of(Registry) ->
    case '$prim':store_get(Registry, '$keys') of
        {ok, unique} -> unique;
        {ok, _} -> duplicate;
        _ -> either
    end.

stored(Registry, Key) ->
    case '$prim':store_get(Registry, {Key, entries}) of
        {ok, Entries} -> Entries;
        _ -> []
    end.

entries(Registry, Key) -> [Entry || {Pid, _} = Entry <- stored(Registry, Key), '$prim':is_alive(Pid)].

%% Code that is not scanned, and the look-ups that are not modelled, can find the process.
join(Registry, Key, Value) ->
    ?IF_CLOSED(ok, '$prim':escape(self())),
    '$prim':store_put(Registry, {Key, entries}, stored(Registry, Key) ++ [{self(), Value}]).

leave(Registry, Key) ->
    '$prim':store_put(Registry, {Key, entries}, [Own || {Pid, _} = Own <- stored(Registry, Key), Pid =/= self()]).
