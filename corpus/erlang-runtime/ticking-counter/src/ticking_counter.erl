-module(ticking_counter).
-export([main/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
main() ->
    {ok, P} = gen_server:start(?MODULE, self(), []),
    receive full -> gen_server:stop(P) end.
init(Me) -> timer:send_interval(10, tick), {ok, {Me, 0}}.
handle_call(_, _, S) -> {reply, ok, S}.
handle_cast(_, S) -> {noreply, S}.
handle_info(tick, {Me, 3}) -> Me ! full, {noreply, {Me, 0}};
handle_info(tick, {Me, N}) -> {noreply, {Me, (N + 2) rem 4}}.
