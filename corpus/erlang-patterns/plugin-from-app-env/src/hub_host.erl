-module(hub_host).
-behaviour(gen_server).

-export([start_link/0, publish/1, count/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-callback on_publish(term(), integer()) -> term().

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

publish(M) ->
    gen_server:call(?MODULE, {publish, M}).

count() ->
    gen_server:call(?MODULE, count).
init([]) ->
    {ok, Ps} = application:get_env(hub, plugins), {ok, {Ps, 0}}.

handle_call(count, _, S = {_, N}) ->
    {reply, N, S};
handle_call({publish, M}, _, {Ps, N}) ->
    {reply, [P:on_publish(M, N) || P <- Ps], {Ps, N + 1}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

