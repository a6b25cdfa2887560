%% Who owns each table of a closed program, who may use it, and who gets it next.
-module('$ets_owners').
-include("library_model.hrl").

-export([vacancy/2, claim/3, owner/1, admit/2, release/1, give_away/3, set_heir/2]).

-atomic([replace/3]).
-server_loop([await_death/3]).

%% Maps a table to {Owner, Access, Heir}, or to `deleted`. A heir is {Pid, Data} or `none`.
-define(OWNERS, '$ets_owners').

entry(Table) ->
    case '$prim':store_get(?OWNERS, Table) of
        {ok, Entry} -> Entry;
        _ -> missing
    end.

%% Fails if the name is in use, and gives what a claim must still find.
vacancy(Name, Options) ->
    ?EXPECT(Name, is_atom(Name)),
    Flags = [set, ordered_set, bag, duplicate_bag, public, protected, private, named_table, compressed],
    ?UNKNOWN(Options) orelse [?EXPECT(Own, (is_tuple(Own) orelse lists:member(Own, Flags))) || Own <- Options],
    IsNamed = not ?UNKNOWN(Name) andalso '$options':value(named_table, Options, false),
    Old = case IsNamed of true -> entry(Name); _ -> missing end,
    is_pid(living_owner(Old)) andalso error(badarg),
    Old.

claim(Table, Options, _) when ?UNKNOWN(Table); ?UNKNOWN(Options) -> ok;
claim(Table, Options, Old) ->
    Access = hd([Own || Own <- Options, ?IS(Own, public) orelse ?IS(Own, private)] ++ [protected]),
    replace(Table, Old, {self(), Access, none}) orelse error(badarg),
    set_heir(Table, Options).

replace(Table, Old, New) ->
    '$prim':yield(?OWNERS),
    IsSame = entry(Table) =:= Old,
    IsSame andalso '$prim':store_put(?OWNERS, Table, New),
    IsSame.

%% A process, or `deleted`, or `missing` if the table may have been made outside the analysis.
owner(Table) when ?UNKNOWN(Table) -> missing;
owner(Table) -> living_owner(entry(Table)).

living_owner({Owner, _, Heir}) ->
    case {is_there(Owner), Heir} of
        {true, _} -> Owner;
        {false, {Next, _}} -> living_owner({Next, none, none});
        {false, none} -> deleted
    end;
living_owner(Entry) -> absent(Entry).

-ifdef(ALL_TABLES).
absent(_) -> deleted.
-else.
absent(Entry) -> Entry.
-endif.

is_there(Pid) -> ?UNKNOWN(Pid) orelse Pid =:= self() orelse '$prim':is_alive(Pid).

%% Fails unless the caller may `read`, `write` or `own` the table.
admit(Table, _) when ?UNKNOWN(Table) -> ok;
admit(Table, Use) ->
    Entry = entry(Table),
    case {living_owner(Entry), Entry} of
        {Owner, _} when ?UNKNOWN(Owner); Owner =:= missing; Owner =:= self() -> ok;
        {deleted, _} -> error(badarg);
        {_, {_, public, _}} when Use =/= own -> ok;
        {_, {_, protected, _}} when Use =:= read -> ok;
        _ -> error(badarg)
    end.

release(Table) -> ?UNKNOWN(Table) orelse '$prim':store_put(?OWNERS, Table, deleted).

give_away(Table, Pid, Data) ->
    admit(Table, own),
    ?EXPECT(Pid, (is_pid(Pid) andalso Pid =/= self() andalso is_there(Pid))),
    case entry(Table) of
        {_, Access, Heir} ->
            '$prim':store_put(?OWNERS, Table, {Pid, Access, Heir}),
            watch(Table, Pid, Heir);
        _ ->
            ?GAP
    end,
    '$prim':send(Pid, {'ETS-TRANSFER', Table, self(), Data}),
    true.

set_heir(_, Options) when ?UNKNOWN(Options); Options =:= [] -> true;
set_heir(Table, [Option | Options]) when ?UNKNOWN(Option); not is_tuple(Option); element(1, Option) =/= heir ->
    set_heir(Table, Options);
set_heir(Table, [Option | _]) ->
    Heir =
        case Option of
            {heir, Pid, Data} -> {Pid, {data, Data}};
            {heir, none} -> none;
            {heir, Pid} -> {Pid, silent}
        end,
    case entry(Table) of
        {_, Access, _} ->
            '$prim':store_put(?OWNERS, Table, {self(), Access, Heir}),
            watch(Table, self(), Heir);
        _ ->
            ?GAP
    end,
    true.

%% A process stands for the runtime, which tells the heir.
watch(Table, Owner, {Pid, {data, _}} = Heir) when Pid =/= Owner ->
    spawn(fun() ->
        monitor(process, Owner),
        await_death(Table, Owner, Heir)
    end);
watch(_, _, _) -> ok.

await_death(Table, Owner, {Pid, {data, Data}} = Heir) ->
    receive
        {'DOWN', _, _, _, _} ->
            case entry(Table) of
                {Owner, Access, Heir} = Old ->
                    replace(Table, Old, {Pid, Access, none})
                        andalso '$prim':send(Pid, {'ETS-TRANSFER', Table, Owner, Data});
                _ ->
                    ok
            end
    end.
