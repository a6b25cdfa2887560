-module(up_link).
-behaviour(gen_statem).

-export([start_link/0, send/1, token/1, anonymous/3, ready/3]).
-export([init/1, callback_mode/0]).

start_link() ->
    gen_statem:start_link({local, ?MODULE}, ?MODULE, [], []).

send(M) ->
    gen_statem:call(?MODULE, {send, M}).
token(T) ->
    gen_statem:cast(?MODULE, {token, T}).

callback_mode() ->
    [state_functions, state_enter].

init([]) ->
    {ok, anonymous, #{sent => 0}}.

anonymous(enter, _, _) ->
    keep_state_and_data;
anonymous({call, _}, {send, _}, _) ->
    up_auth:refresh(),
    {keep_state_and_data, [postpone]};
anonymous(cast, {token, T}, D) ->
    {next_state, ready, D#{token => T}}.

ready(enter, _, _) ->
    keep_state_and_data;
ready({call, F}, {send, _}, D = #{sent := N}) ->
    {keep_state, D#{sent := N + 1}, [{reply, F, ok}]};
ready(cast, {token, T}, D) ->
    {keep_state, D#{token => T}}.

