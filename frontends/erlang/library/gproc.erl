%% The unique names of the gproc registry. Properties, counters and values are not followed.
-module(gproc).
-include("library_model.hrl").

-export([reg/1, reg/2, reg/3, ensure_reg/1, ensure_reg/2, reg_other/2, reg_other/3, unreg/1,
         where/1, lookup_pid/1, lookup_pids/1, send/2, add_local_name/1, add_global_name/1,
         lookup_local_name/1, lookup_global_name/1, register_name/2, unregister_name/1,
         whereis_name/1]).

-define(NAME(Key), {via, gproc, Key}).
-define(IS_UNIQUE(Key), (not ?UNKNOWN(Key) andalso ?IS(element(1, Key), n))).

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
ensure_reg(Key) ->
    reg(Key),
    '$prim':unknown().
ensure_reg(Key, _) -> ensure_reg(Key).

reg_other(Key, Pid) when ?IS_UNIQUE(Key) -> register_name(Key, Pid) =:= yes orelse error(badarg);
%% Whoever finds the process by a property may send to it.
reg_other(_, Pid) ->
    '$prim':escape(Pid),
    true.
reg_other(Key, Pid, _) -> reg_other(Key, Pid).

unreg(Key) ->
    ?IS_UNIQUE(Key) andalso '$prim':unregister(?NAME(Key)),
    true.

where(Key) when ?IS_UNIQUE(Key) -> '$prim':locate(?NAME(Key), undefined);
where(_) -> '$prim':unknown().

lookup_pid(Key) ->
    case where(Key) of
        Pid when ?FOUND(Pid) -> Pid;
        _ -> error(badarg)
    end.

lookup_pids(Key) when ?IS_UNIQUE(Key) -> [Pid || Pid <- [where(Key)], ?FOUND(Pid)];
lookup_pids(_) -> '$prim':unknown().

send(Key, Message) -> lookup_pid(Key) ! Message.

add_local_name(Name) -> reg({n, l, Name}).
add_global_name(Name) -> reg({n, g, Name}).
lookup_local_name(Name) -> where({n, l, Name}).
lookup_global_name(Name) -> where({n, g, Name}).

register_name(Key, Pid) ->
    case '$prim':register(?NAME(Key), Pid) of
        Taken when ?IS(Taken, false) -> no;
        _ -> yes
    end.

unregister_name(Key) -> unreg(Key).
whereis_name(Key) -> where(Key).
