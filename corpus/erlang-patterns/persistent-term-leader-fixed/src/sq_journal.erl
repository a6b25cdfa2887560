-module(sq_journal).
-behaviour(gen_server).

-export([start_link/0, reopen/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link(?MODULE, [], []).

reopen(N) ->
    Pid = ets:lookup_element(sq_procs, journal, 2),
    gen_server:call(Pid, {reopen, N}).
init([]) ->
    true = ets:insert_new(sq_procs, {journal, self()}), {ok, 0}.

handle_call({reopen, N}, _, _) ->
    {reply, ok, N}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

