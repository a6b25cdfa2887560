-module(several_short_sleeps).
-export([main/0]).
-export([init/1, handle_call/3, handle_cast/2]).
main() ->
    Me = self(), {ok, P} = gen_server:start(?MODULE, [], []),
    spawn(fun() -> Me ! {got, gen_server:call(P, slow, 250)} end),
    receive {got, X} -> X end.
init(S) -> {ok, S}.
handle_call(slow, _, S) -> [timer:sleep(100) || _ <- [1, 2, 3]], {reply, ok, S}.
handle_cast(_, S) -> {noreply, S}.
