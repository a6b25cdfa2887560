%% Eight nodes pass four tokens round a ring for ever. Token 0 is the privilege, which at most one
%% node may hold.
-module(ring).
-export([main/0]).

-define(NODES, 8).
-define(TOKENS, 4).

main() ->
    [First | Rest] = Nodes = [spawn(fun join/0) || _ <- lists:seq(1, ?NODES)],
    ets:new(privilege, [named_table, public]),
    ets:insert(privilege, {holders, 0}),
    Links = lists:zip(Nodes, Rest ++ [First]),
    [Node ! {start, Seat, Right} || {Seat, {Node, Right}} <- lists:zip(lists:seq(0, ?NODES - 1), Links)],
    %% The table lives as long as its owner.
    timer:sleep(infinity).

join() ->
    receive
        {start, Seat, Right} when Seat < ?TOKENS -> pass(Seat, Right);
        {start, _, Right} -> await(Right)
    end.

await(Right) ->
    receive {token, Token} -> pass(Token, Right) end.

pass(Token, Right) ->
    hold(Token),
    Right ! {token, Token},
    await(Right).

hold(0) ->
    assert(ets:update_counter(privilege, holders, 1) =:= 1),
    ets:update_counter(privilege, holders, -1);
hold(_) ->
    ok.

%% A crash is no finding, and a call to oneself is one.
assert(true) -> ok;
assert(false) -> gen_server:call(self(), two_holders).
