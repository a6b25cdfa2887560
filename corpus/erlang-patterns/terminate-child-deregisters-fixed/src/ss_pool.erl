-module(ss_pool).
-behaviour(supervisor).

-export([start_link/0]).
-export([init/1]).

start_link() ->
    supervisor:start_link({local, ?MODULE}, ?MODULE, []).

init([]) ->
    {ok, {{simple_one_for_one, 1, 5}, [{s, {ss_session, start_link, []}, temporary, infinity, worker, [ss_session]}]}}.

