-module(fo_srv).
-behaviour(gen_server).

-export([start_link/0, check/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

check(Fs) ->
    gen_server:call(?MODULE, {check, Fs}, infinity).

handle_call({check, Fs}, _, S) ->
    {reply, fo_par:each(fun(F) -> {ok, I} = file:read_file_info(F), I end, Fs), S}.

init([]) ->
    {ok, #{}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

