-module(ol_stock).
-behaviour(gen_server).

-export([start_link/0, put/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

put(I, W) ->
    gen_server:call(?MODULE, {put, I, W}, infinity).

handle_call({put, I, W}, _, S) ->
    {reply, ok, S#{I => W}}.

init([]) ->
    {ok, #{}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

