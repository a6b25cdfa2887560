-module(cf_store).
-behaviour(gen_server).

-export([start_link/0, commit/2, version/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

commit(K, V) ->
    Others = cf_cluster:everywhere(?MODULE, version, []),
    gen_server:call(?MODULE, {commit, K, V, Others}, infinity).

version() ->
    gen_server:call(?MODULE, version, infinity).
init([]) ->
    {ok, {0, #{}}}.

handle_call(version, _, S = {V, _}) ->
    {reply, V, S};
handle_call({commit, K, X, Others}, _, {V, M}) ->
    Top = lists:max([V | Others]),
    {reply, ok, {Top + 1, M#{K => X}}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

