-module(wl_writer).
-behaviour(gen_server).

-export([start_link/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-record(s, {timer, batch = [], written = 0}).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

init([]) ->
    {ok, #s{}}.

handle_call({append, B}, From, S = #s{batch = L}) ->
    {noreply, arm(S#s{batch = [{From, B} | L]})}.

handle_info({timeout, T, flush}, S = #s{timer = T, batch = L}) ->
    lists:foreach(fun({F, _}) -> gen_server:reply(F, ok) end, lists:reverse(L)),
    {noreply, S#s{batch = [], timer = undefined}};
handle_info(_, S) ->
    {noreply, S}.

arm(S = #s{timer = undefined}) ->
    S#s{timer = erlang:start_timer(10, self(), flush)};
arm(S) ->
    S.

handle_cast(_Msg, S) ->
    {noreply, S}.

