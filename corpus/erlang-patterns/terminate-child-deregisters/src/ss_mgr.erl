-module(ss_mgr).
-behaviour(gen_server).

-export([start_link/0, login/1, kick/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

login(U) ->
    gen_server:call(?MODULE, {login, U}, infinity).

kick(U) ->
    gen_server:call(?MODULE, {kick, U}, infinity).

handle_call({login, U}, _, S) ->
    {ok, P} = supervisor:start_child(ss_pool, [U]), {reply, ok, S#{U => P}};
handle_call({gone, U}, _, S) ->
    {reply, ok, maps:remove(U, S)};
handle_call({kick, U}, _, S) ->
    case S of
        #{U := P} -> {reply, supervisor:terminate_child(ss_pool, P), S};
        _ -> {reply, {error, not_found}, S}
    end.

handle_cast({gone, U}, S) ->
    {noreply, maps:remove(U, S)}.

init([]) ->
    {ok, #{}}.

handle_info(_Info, S) ->
    {noreply, S}.

