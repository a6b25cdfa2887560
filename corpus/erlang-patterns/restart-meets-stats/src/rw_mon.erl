-module(rw_mon).
-behaviour(gen_server).

-export([start_link/0, hello/0, stats/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

hello() ->
    gen_server:call(?MODULE, hello, infinity).
stats() ->
    gen_server:call(?MODULE, stats, infinity).

init([]) ->
    {ok, 0}.

handle_call(hello, _, N) ->
    {reply, ok, N + 1};
handle_call(stats, _, N) ->
    {reply, [{starts, N} | supervisor:count_children(rw_sup)], N}.
handle_cast(hello, N) ->
    {noreply, N + 1}.

handle_info(_Info, S) ->
    {noreply, S}.

