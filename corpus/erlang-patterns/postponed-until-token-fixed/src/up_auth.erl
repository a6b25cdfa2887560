-module(up_auth).
-behaviour(gen_server).

-export([start_link/0, refresh/0, audit/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

refresh() ->
    gen_server:cast(?MODULE, refresh).

audit(E) ->
    gen_server:call(?MODULE, {audit, E}, infinity).

handle_call({audit, E}, _, S) ->
    up_link:token(make_ref()),
    {reply, up_link:send({audit, E}), S}.

handle_cast(refresh, S) ->
    up_link:token(make_ref()), {noreply, S}.

init([]) ->
    {ok, #{}}.

handle_info(_Info, S) ->
    {noreply, S}.

