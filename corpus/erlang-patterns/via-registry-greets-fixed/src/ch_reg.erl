-module(ch_reg).
-behaviour(gen_server).

-export([start_link/0, register_name/2, unregister_name/1, whereis_name/1, send/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

register_name(N, P) ->
    gen_server:call(?MODULE, {reg, N, P}).
unregister_name(N) ->
    gen_server:cast(?MODULE, {unreg, N}).

whereis_name(N) ->
    case ets:lookup(?MODULE, N) of [{_, P, _}] -> P; [] -> undefined end.

send(N, M) ->
    whereis_name(N) ! M.

init([]) ->
    {ok, ets:new(?MODULE, [named_table])}.

handle_call({reg, N, P}, _, T) ->
    Topic = undefined,
    {reply, case ets:insert_new(T, {N, P, Topic}) of true -> yes; false -> no end, T}.

handle_cast({unreg, N}, T) ->
    ets:delete(T, N), {noreply, T}.

handle_info(_Info, S) ->
    {noreply, S}.

