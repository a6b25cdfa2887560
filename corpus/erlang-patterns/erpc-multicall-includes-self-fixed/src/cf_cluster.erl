-module(cf_cluster).

-export([everywhere/3, members/0]).

members() ->
    nodes().

everywhere(M, F, A) ->
    Rs = erpc:multicall(members(), M, F, A),
    [V || {ok, V} <- Rs].

