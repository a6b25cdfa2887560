-module(al_sup).
-behaviour(supervisor).

-export([start_link/0]).
-export([init/1]).

start_link() ->
    supervisor:start_link({local, ?MODULE}, ?MODULE, []).

init([]) ->
    Flags = #{strategy => one_for_one, intensity => 5, period => 10},
    {ok, {Flags, [child(M) || M <- [al_bus]]}}.

child(M) ->
    #{id => M, start => {M, start_link, []}, shutdown => 5000}.

