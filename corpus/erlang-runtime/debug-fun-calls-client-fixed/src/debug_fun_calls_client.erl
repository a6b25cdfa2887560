-module(debug_fun_calls_client).
-export([main/0]).
-export([init/1, handle_call/3, handle_cast/2]).
main() ->
    gen_server:start({local, a}, ?MODULE, [], []), gen_server:start({local, b}, ?MODULE, [], []),
    sys:install(b, {fun(S, _, _) -> gen_server:cast(a, ping), S end, x}),
    gen_server:call(a, ask, infinity).
init(S) -> {ok, S}.
handle_call(ask, _, S) -> {reply, gen_server:call(b, ping, infinity), S};
handle_call(ping, _, S) -> {reply, pong, S}.
handle_cast(_, S) -> {noreply, S}.
