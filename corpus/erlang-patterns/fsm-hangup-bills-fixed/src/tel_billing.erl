-module(tel_billing).
-behaviour(gen_server).

-export([start_link/0, settle/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

settle(No, Secs) ->
    gen_server:call(?MODULE, {settle, No, Secs}).
handle_call({settle, No, Secs}, _, S) ->
    {reply, ok, S#{No => Secs}}.

init([]) ->
    {ok, #{}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

