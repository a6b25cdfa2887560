-module(ol_move).

-export([inbound/1, outbound/1]).

inbound(I) ->
    locked([dock, shelf], fun() -> ol_stock:put(I, shelf) end).

outbound(I) ->
    locked([shelf, dock], fun() -> ol_stock:put(I, dock) end).

locked(Ks, F) ->
    take(lists:sort(Ks), F).

take([], F) ->
    F();
take([K | Ks], F) ->
    global:trans({K, self()}, fun() -> take(Ks, F) end).

