-module(sq_seq).
-behaviour(gen_server).

-export([start_link/0, next/0, rotate/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link(?MODULE, [], []).

next() ->
    gen_server:call(persistent_term:get({?MODULE, pid}), next).
rotate() ->
    gen_server:call(persistent_term:get({?MODULE, pid}), rotate).

init([]) ->
    persistent_term:put({?MODULE, pid}, self()),
    ets:new(sq_procs, [named_table, public]),
    {ok, 0}.

handle_call(next, _, N) ->
    {reply, N, N + 1};
handle_call(rotate, _, N) ->
    {reply, sq_journal:reopen(N), N + 1}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

