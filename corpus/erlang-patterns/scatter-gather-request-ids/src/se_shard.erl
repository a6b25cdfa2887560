-module(se_shard).
-behaviour(gen_server).

-export([start_link/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link(I) ->
    gen_server:start_link(?MODULE, I, []).

init(I) ->
    {ok, I}.

handle_call({search, Q, _E}, _, I) ->
    {reply, {I, Q, se_coord:epoch()}, I}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

