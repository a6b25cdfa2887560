-module(tr_api).

-export([add/1, total/0]).

add(Path) ->
    gen_server:call(tr_node, {add, Path}).

total() ->
    gen_server:call(tr_node, total).

