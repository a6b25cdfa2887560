-module(cr_sched).
-behaviour(gen_server).

-export([start_link/0, add/2, list/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

add(Id, MFA) ->
    gen_server:call(?MODULE, {add, Id, MFA}).
list() ->
    gen_server:call(?MODULE, list).

init([]) ->
    timer:send_interval(50, tick), {ok, ets:new(jobs, [set])}.

handle_call({add, Id, MFA}, _, T) ->
    ets:insert(T, {Id, MFA}), {reply, ok, T};
handle_call(list, _, T) ->
    {reply, ets:tab2list(T), T}.

handle_info(tick, T) ->
    ets:foldl(fun({_, {M, F, A}}, ok) -> spawn(M, F, A), ok end, ok, T),
    {noreply, T}.

handle_cast(_Msg, S) ->
    {noreply, S}.

