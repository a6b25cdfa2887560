%% Process groups. The members of a group that the search has seen nobody join are not known.
-module(pg).
-include("library_model.hrl").

-export([start/1, start_link/0, start_link/1, join/2, join/3, leave/2, leave/3, get_members/1,
         get_members/2, get_local_members/1, get_local_members/2, which_groups/0, which_groups/1]).

-atomic([join/3, leave/3]).

%% Maps {Group, Scope} to a list of processes, and a scope to its server.
-define(GROUPS, '$process_groups').

start(Scope) ->
    case '$prim':store_get(?GROUPS, Scope) of
        {ok, Pid} -> {error, {already_started, Pid}};
        _ ->
            Pid = '$prim':unknown(),
            '$prim':store_put(?GROUPS, Scope, Pid),
            {ok, Pid}
    end.
start_link() -> start(pg).
start_link(Scope) -> start(Scope).

join(Group, Pids) -> join(pg, Group, Pids).
join(Scope, Group, Pids) ->
    %% Members on other nodes, and code that is not scanned, can send to them.
    ?IF_CLOSED(ok, '$prim':escape(Pids)),
    '$prim':store_put(?GROUPS, {Group, Scope}, listed(Pids) ++ stored(Scope, Group, [])).

leave(Group, Pids) -> leave(pg, Group, Pids).
leave(Scope, Group, Pids) ->
    Members = stored(Scope, Group, []),
    case Members -- listed(Pids) of
        Members -> not_joined;
        Left -> '$prim':store_put(?GROUPS, {Group, Scope}, Left)
    end.

get_members(Group) -> get_members(pg, Group).
get_members(Scope, Group) ->
    case stored(Scope, Group, ?IF_CLOSED([], '$prim':unknown())) of
        Members when ?UNKNOWN(Members) -> Members;
        Members -> [Pid || Pid <- Members, ?UNKNOWN(Pid) orelse '$prim':is_alive(Pid)]
    end.

get_local_members(Group) -> get_members(pg, Group).
get_local_members(Scope, Group) -> get_members(Scope, Group).

which_groups() -> ?UNMODELLED.
which_groups(_) -> ?UNMODELLED.

listed(Pids) when not ?UNKNOWN(Pids), is_list(Pids) -> Pids;
listed(Pid) -> [Pid].

stored(Scope, Group, Default) ->
    case '$prim':store_get(?GROUPS, {Group, Scope}) of
        {ok, Members} -> Members;
        _ -> Default
    end.
