-module(ix_ctx).

-export([attach/1, progress/1]).

attach(Owner) ->
    put(ix_owner, Owner).

progress(N) ->
    case get(ix_owner) of
        undefined -> ok;
        P -> gen_server:call(P, {progress, N})
    end.

