%% The unique names and the properties of the gproc registry. Counters and values are not followed.
-module(gproc).
-include("library_model.hrl").

-export([reg/1, reg/2, reg/3, ensure_reg/1, ensure_reg/2, reg_other/2, reg_other/3, unreg/1,
         where/1, lookup_pid/1, lookup_pids/1, send/2, add_local_name/1, add_global_name/1,
         lookup_local_name/1, lookup_global_name/1, register_name/2, unregister_name/1,
         whereis_name/1, await/1, await/2, add_local_property/2]).

-define(NAME(Key), {via, gproc, Key}).
-define(IS_UNIQUE(Key), (not ?UNKNOWN(Key) andalso ?IS(element(1, Key), n))).
-define(IS_PROPERTY(Key), (not ?UNKNOWN(Key) andalso ?IS(element(1, Key), p))).

%% The scopes of the groups that hold those with a property, and those that await a name.
-define(HOLDERS, '$gproc_properties').
-define(WAITERS, '$gproc_waiters').

reg(Key) -> reg_other(Key, self()).
reg(Key, _) -> reg(Key).
reg(Key, _, _) -> reg(Key).

ensure_reg(Key) when ?IS_UNIQUE(Key) ->
    case where(Key) of
        Pid when ?IS(Pid, self()) -> updated;
        _ ->
            reg(Key),
            new
    end;
ensure_reg(Key) when ?IS_PROPERTY(Key) ->
    Left = pg:leave(?HOLDERS, Key, self()),
    reg(Key),
    if Left =:= ok -> updated; true -> new end;
ensure_reg(Key) ->
    reg(Key),
    '$prim':unknown().
ensure_reg(Key, _) -> ensure_reg(Key).

reg_other(Key, Pid) when ?IS_UNIQUE(Key) -> register_name(Key, Pid) =:= yes orelse error(badarg);
reg_other(Key, Pid) when ?IS_PROPERTY(Key) -> pg:join(?HOLDERS, Key, Pid) =:= ok;
%% Whoever finds the process by a counter may send to it.
reg_other(_, Pid) ->
    '$prim':escape(Pid),
    true.
reg_other(Key, Pid, _) -> reg_other(Key, Pid).

unreg(Key) ->
    ?IS_UNIQUE(Key) andalso '$prim':unregister(?NAME(Key)),
    ?IS_PROPERTY(Key) andalso pg:leave(?HOLDERS, Key, self()),
    true.

where(Key) when ?IS_UNIQUE(Key) -> '$prim':locate(?NAME(Key), undefined);
where(_) -> '$prim':unknown().

lookup_pid(Key) ->
    case where(Key) of
        Pid when ?FOUND(Pid) -> Pid;
        _ -> error(badarg)
    end.

lookup_pids(Key) when ?IS_UNIQUE(Key) -> [Pid || Pid <- [where(Key)], ?FOUND(Pid)];
lookup_pids(Key) when ?IS_PROPERTY(Key) -> pg:get_members(?HOLDERS, Key);
lookup_pids(_) -> '$prim':unknown().

await(Key) -> await(Key, infinity).
await(Key, Timeout) ->
    case where(Key) of
        Pid when ?FOUND(Pid) ->
            {Pid, ?UNMODELLED};
        _ ->
            pg:join(?WAITERS, Key, self()),
            %% The name may have been taken meanwhile.
            case where(Key) of
                undefined -> receive {'$gproc_registered', Key} -> ok after Timeout -> error(timeout) end;
                _ -> ok
            end,
            pg:leave(?WAITERS, Key, self()),
            {where(Key), ?UNMODELLED}
    end.

send(Key, Message) when ?IS_PROPERTY(Key) ->
    tell(lookup_pids(Key), Message),
    Message;
send(Key, Message) -> lookup_pid(Key) ! Message.

tell(Pids, Message) when ?UNKNOWN(Pids) -> '$prim':send(Pids, Message);
tell(Pids, Message) -> [Pid ! Message || Pid <- Pids].

add_local_property(Name, _) -> reg({p, l, Name}).
add_local_name(Name) -> reg({n, l, Name}).
add_global_name(Name) -> reg({n, g, Name}).
lookup_local_name(Name) -> where({n, l, Name}).
lookup_global_name(Name) -> where({n, g, Name}).

register_name(Key, Pid) ->
    case '$prim':register(?NAME(Key), Pid) of
        Taken when ?IS(Taken, false) -> no;
        _ ->
            tell(pg:get_members(?WAITERS, Key), {'$gproc_registered', Key}),
            yes
    end.

unregister_name(Key) -> unreg(Key).
whereis_name(Key) -> where(Key).
