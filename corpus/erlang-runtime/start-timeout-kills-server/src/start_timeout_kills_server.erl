-module(start_timeout_kills_server).
-export([main/0]).
-export([init/1, handle_call/3, handle_cast/2]).
main() ->
    gen_server:start(?MODULE, self(), [{timeout, 50}]),
    receive ready -> ok end.
init(Me) -> timer:sleep(300), Me ! ready, {ok, []}.
handle_call(_, _, S) -> {reply, ok, S}.
handle_cast(_, S) -> {noreply, S}.
