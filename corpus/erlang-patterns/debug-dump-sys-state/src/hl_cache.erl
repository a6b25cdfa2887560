-module(hl_cache).
-behaviour(gen_server).

-export([start_link/0, flush/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

flush() ->
    gen_server:call(?MODULE, flush).

init([]) ->
    hl_health:watch(?MODULE), {ok, #{}}.

handle_call(flush, _, S) ->
    hl_health:note({flushed, map_size(S)}), {reply, ok, #{}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

