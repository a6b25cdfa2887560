%% Global names and locks, on one node.
-module(global).
-include("library_model.hrl").

-export([register_name/2, register_name/3, re_register_name/2, re_register_name/3,
         unregister_name/1, whereis_name/1, send/2, sync/0]).
-export([set_lock/1, set_lock/2, set_lock/3, del_lock/1, del_lock/2, trans/2, trans/3, trans/4]).

-atomic([acquire/3, release/2]).

%% Maps a resource to {Requester, Holders, Waiters}. Equal requesters share a lock.
-define(LOCKS, '$global_locks').

%%% Names

register_name(Name, Pid) ->
    case '$prim':register({global, Name}, Pid, only) of
        Taken when ?IS(Taken, false) -> no;
        _ -> yes
    end.
register_name(Name, Pid, _) -> register_name(Name, Pid).

re_register_name(Name, Pid) ->
    unregister_name(Name),
    register_name(Name, Pid),
    yes.
re_register_name(Name, Pid, _) -> re_register_name(Name, Pid).

unregister_name(Name) ->
    '$prim':unregister({global, Name}),
    ok.

whereis_name(Name) -> '$prim':locate({global, Name}, undefined).

send(Name, Message) ->
    case '$prim':locate({global, Name}, Message) of
        Pid when ?FOUND(Pid) ->
            '$prim':send(Pid, Message),
            Pid;
        _ ->
            exit({badarg, {Name, Message}})
    end.

sync() -> ok.

%%% Locks

set_lock(Id) -> lock(Id, true).
set_lock(Id, Nodes) -> set_lock(Id, Nodes, infinity).
set_lock(Id, Nodes, Retries) -> not includes_this(Nodes) orelse lock(Id, ?IS(Retries, infinity)).

del_lock(Id) when ?UNKNOWN(Id) -> true;
del_lock({Resource, Requester}) -> release(Resource, Requester).
del_lock(Id, Nodes) -> not includes_this(Nodes) orelse del_lock(Id).

trans(Id, Fun) -> trans(Id, Fun, [node()], infinity).
trans(Id, Fun, Nodes) -> trans(Id, Fun, Nodes, infinity).
trans(Id, Fun, Nodes, Retries) ->
    case set_lock(Id, Nodes, Retries) of
        true -> try Fun() after del_lock(Id, Nodes) end;
        false -> aborted
    end.

includes_this(Nodes) when ?UNKNOWN(Nodes) -> true;
includes_this([Node | _]) when ?UNKNOWN(Node); Node =:= node() -> true;
includes_this([_ | Nodes]) -> includes_this(Nodes);
includes_this([]) -> false.

%% In place of sleeping and retrying, it waits until a holder lets go or ends. That makes the holder
%% the target of the wait. A limited number of retries is one attempt.
lock(Id, _) when ?UNKNOWN(Id) -> true;
lock({Resource, Requester} = Id, Waits) ->
    case acquire(Resource, Requester, Waits) of
        {queued, Holder, Handle} ->
            '$prim':await(Holder, Handle, infinity),
            lock(Id, Waits);
        Acquired ->
            Acquired
    end.

acquire(Resource, Requester, Waits) ->
    '$prim':yield(?LOCKS),
    case '$prim':store_get(?LOCKS, Resource) of
        {ok, {Owner, Holders, Waiters}} ->
            case [Pid || Pid <- Holders, '$prim':is_alive(Pid)] of
                [] ->
                    hold(Resource, Requester, [], []);
                Living when Owner =:= Requester ->
                    hold(Resource, Requester, lists:delete(self(), Living), Waiters);
                [Holder | _] = Living when Waits ->
                    Handle = '$prim':new_handle(),
                    '$prim':store_put(?LOCKS, Resource, {Owner, Living, [{self(), Handle} | Waiters]}),
                    {queued, Holder, Handle};
                _ ->
                    false
            end;
        _ ->
            hold(Resource, Requester, [], [])
    end.

hold(Resource, Requester, Others, Waiters) ->
    '$prim':store_put(?LOCKS, Resource, {Requester, [self() | Others], Waiters}),
    true.

release(Resource, Requester) ->
    '$prim':yield(?LOCKS),
    case '$prim':store_get(?LOCKS, Resource) of
        {ok, {Requester, Holders, Waiters}} ->
            case lists:delete(self(), Holders) of
                [] -> '$prim':store_delete(?LOCKS, Resource);
                Others -> '$prim':store_put(?LOCKS, Resource, {Requester, Others, []})
            end,
            [gen:reply(Waiter, retry) || Waiter <- Waiters];
        _ ->
            ok
    end,
    true.
