-module(rw_worker).
-behaviour(gen_server).

-export([start_link/0, feed/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

feed(X) ->
    gen_server:cast(?MODULE, {feed, X}).

init([]) ->
    ok = rw_mon:hello(), {ok, []}.

handle_cast({feed, X}, S) when is_binary(X) ->
    {noreply, [X | S]};
handle_cast({feed, X}, S) ->
    {stop, {bad_input, X}, S}.

handle_call(_Req, _From, S) ->
    {reply, {error, unknown}, S}.

handle_info(_Info, S) ->
    {noreply, S}.

