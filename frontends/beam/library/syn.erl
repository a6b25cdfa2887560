%% The names of the syn registry, from its version 3 on. Groups and metadata are not followed.
-module(syn).
-include("library_model.hrl").

-export([register/3, register/4, unregister/2, lookup/2, add_node_to_scopes/1, register_name/2,
         unregister_name/1, whereis_name/1, send/2]).

-define(NAME(Scope, Name), {via, syn, {Scope, Name}}).

add_node_to_scopes(_) -> ok.

register(Scope, Name, Pid) ->
    case '$prim':register(?NAME(Scope, Name), Pid) of
        Taken when ?IS(Taken, false) ->
            Holder = '$prim':locate(?NAME(Scope, Name), undefined),
            if
                ?IS(Holder, Pid) -> ok;
                true -> {error, taken}
            end;
        _ ->
            ok
    end.
register(Scope, Name, Pid, _) -> register(Scope, Name, Pid).

unregister(Scope, Name) ->
    case '$prim':unregister(?NAME(Scope, Name)) of
        Found when ?IS(Found, false) -> {error, undefined};
        _ -> ok
    end.

lookup(Scope, Name) ->
    case '$prim':locate(?NAME(Scope, Name), undefined) of
        Pid when ?FOUND(Pid) -> {Pid, '$prim':unknown()};
        _ -> undefined
    end.

%%% The interface for {via, syn, Key}, where a key starts with a scope and a name

register_name(Key, Pid) ->
    case register(element(1, Key), element(2, Key), Pid) of
        ok -> yes;
        _ -> no
    end.

unregister_name(Key) -> unregister(element(1, Key), element(2, Key)).

whereis_name(Key) -> '$prim':locate(?NAME(element(1, Key), element(2, Key)), undefined).

send(Key, Message) ->
    case whereis_name(Key) of
        Pid when ?FOUND(Pid) ->
            '$prim':send(Pid, Message),
            Pid;
        _ ->
            exit({badarg, {Key, Message}})
    end.
