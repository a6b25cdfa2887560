-module(ss_session).
-behaviour(gen_server).

-export([start_link/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).

start_link(U) ->
    gen_server:start_link(?MODULE, U, []).

init(U) ->
    process_flag(trap_exit, true), {ok, U}.

terminate(_, U) ->
    gen_server:cast(ss_mgr, {gone, U}).
handle_call(_Req, _From, S) ->
    {reply, {error, unknown}, S}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

