-module(cb_router).
-behaviour(gen_server).

-export([start_link/0, route/1, backends/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

route(R) ->
    gen_server:call(?MODULE, {route, R}).

backends() ->
    gen_server:call(?MODULE, backends).
init([]) ->
    ets:new(cb_backends, [named_table]), {ok, [a, b]}.

handle_call(backends, _, S) ->
    {reply, S, S};
handle_call({route, R}, _, S = [B | Bs]) ->
    case cb_breaker:allowed() of
        true -> {reply, {B, R}, Bs ++ [B]};
        false -> {reply, {error, open}, S}
    end.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

