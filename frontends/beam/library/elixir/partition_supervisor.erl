%% A supervisor of several copies of one child, of which a key picks one.
-module('Elixir.PartitionSupervisor').
-include("library_model.hrl").

-export([child_spec/1, start_link/1, partitions/1, which_children/1, count_children/1, stop/1, stop/2,
         stop/3, whereis_name/1, send/2]).

%% Each has a store of its name, which maps `count` to the number of partitions, and each of those to its process.

child_spec(Options) ->
    #{id => 'Elixir.Keyword':'$option'(Options, name, ?MODULE), type => supervisor,
      start => {?MODULE, start_link, [Options]}}.

start_link(Options) ->
    Name = 'Elixir.Keyword':'$option'(Options, name, '$prim':unknown()),
    Spec = 'Elixir.Supervisor':'$spec'('Elixir.Keyword':'$option'(Options, child_spec, '$prim':unknown())),
    Change = 'Elixir.Keyword':'$option'(Options, with_arguments, fun(Args, _) -> Args end),
    Count = count('Elixir.Keyword':'$option'(Options, partitions, '$prim':unknown())),
    '$prim':store_put(Name, count, Count),
    Children = [child(Name, Spec, Change, Partition) || Partition <- lists:seq(0, Count - 1)],
    'Elixir.Supervisor':start_link(Children, Options).

partitions(Name) -> stored(Name, count).
which_children(Name) -> 'Elixir.Supervisor':which_children(Name).
count_children(Name) -> 'Elixir.Supervisor':count_children(Name).

stop(Name) -> gen:stop(Name, normal, infinity).
stop(Name, Reason) -> gen:stop(Name, Reason, infinity).
stop(Name, Reason, Timeout) -> gen:stop(Name, Reason, Timeout).

whereis_name({Name, Key}) ->
    case partitions(Name) of
        Count when ?UNKNOWN(Count) -> '$prim':unknown();
        Count when not ?UNKNOWN(Key), is_integer(Key) -> stored(Name, max(Key, -Key) rem Count);
        Count -> stored(Name, by_hash(Key, Count - 1))
    end.

send(Name, Message) -> erlang:send(whereis_name(Name), Message).

%%% Internal

%% By default there is one for each core. Two show what partitions can do to each other.
count(Count) when ?UNKNOWN(Count) -> ?GAP, 2;
count(Count) -> Count.

child(_, Spec, _, _) when ?UNKNOWN(Spec) -> Spec;
child(Name, #{start := {M, F, Args}} = Spec, Change, Partition) ->
    Own = Change(Args, Partition),
    Start = fun() ->
        Result = apply(M, F, Own),
        ?IS(Result, ignore) orelse not ?IS(element(1, Result), ok) orelse '$prim':store_put(Name, Partition, element(2, Result)),
        Result
    end,
    Spec#{id => Partition, start => {erlang, apply, [Start, []]}}.

%% Any of them, but the same for the same key.
by_hash(_, 0) -> 0;
by_hash(Key, Last) ->
    case '$prim':opaque(partition, Key, Last) of
        true -> Last;
        _ -> by_hash(Key, Last - 1)
    end.

stored(Name, Key) ->
    case '$prim':store_get(Name, Key) of
        {ok, Value} -> Value;
        _ -> ?UNMODELLED
    end.
