-module(pg_a).
-behaviour(gen_server).

-export([start_link/0, poll/0, handover/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

poll() ->
    gen_server:call(?MODULE, poll).

handover() ->
    gen_server:call(?MODULE, handover).

init([]) ->
    {ok, active}.

handle_call(poll, _, active) ->
    {reply, gen_server:call(pg_b, ping), active};
handle_call(handover, _, active) ->
    gen_server:cast(pg_b, activate), {reply, ok, standby};
handle_call(_, _, S) ->
    {reply, S, S}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

