-module(pg_b).
-behaviour(gen_server).

-export([start_link/0, poll/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

poll() ->
    gen_server:call(?MODULE, poll).

init([]) ->
    {ok, standby}.

handle_call(poll, _, active) ->
    {reply, gen_server:call(pg_a, ping), active};
handle_call(_, _, S) ->
    {reply, S, S}.

handle_cast(activate, _) ->
    {noreply, active}.

handle_info(_Info, S) ->
    {noreply, S}.

