-module(stock).
-behaviour(gen_server).
-export([start_link/0, level/0, refresh/0]).
-export([init/1, handle_call/3, handle_cast/2]).

start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).
level() -> gen_server:call(?MODULE, level).
refresh() -> gen_server:cast(?MODULE, refresh).

init([]) -> {ok, 0}.

handle_call(level, _From, Value) -> {reply, Value, Value}.

handle_cast(refresh, _Value) -> {noreply, prices:price()}.
