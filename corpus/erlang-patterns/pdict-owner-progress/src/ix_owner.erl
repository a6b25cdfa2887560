-module(ix_owner).
-behaviour(gen_server).

-export([start_link/0, rebuild/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

rebuild(D) ->
    gen_server:call(?MODULE, {rebuild, D}, infinity).

init([]) ->
    {ok, W} = gen_server:start_link(ix_worker, [{owner, self()}], []), {ok, {W, 0}}.

handle_call({progress, N}, _, {W, _}) ->
    {reply, ok, {W, N}};
handle_call({rebuild, D}, _, S = {W, _}) ->
    {reply, gen_server:call(W, {index, D}, infinity), S}.
handle_cast({progress, N}, {W, _}) ->
    {noreply, {W, N}}.

handle_info(_Info, S) ->
    {noreply, S}.

