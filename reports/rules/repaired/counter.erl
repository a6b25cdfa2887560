-module(counter).
-behaviour(gen_server).
-export([start_link/0, value/0, double/0]).
-export([init/1, handle_call/3, handle_cast/2]).

start_link() -> gen_server:start_link({local, counter}, counter, 1, []).
value() -> gen_server:call(counter, value).
double() -> gen_server:cast(counter, double).

init(N) -> {ok, N}.
handle_call(value, _From, N) -> {reply, N, N}.
handle_cast(double, N) -> {noreply, N + N}.
