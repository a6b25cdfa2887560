-module(prices).
-behaviour(gen_server).
-export([start_link/0, price/0, refresh/0]).
-export([init/1, handle_call/3, handle_cast/2]).

start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).
price() -> gen_server:call(?MODULE, price).
refresh() -> gen_server:cast(?MODULE, refresh).

init([]) -> {ok, 0}.

handle_call(price, _From, Value) -> {reply, Value, Value}.

handle_cast(refresh, _Value) -> {noreply, stock:level()}.
