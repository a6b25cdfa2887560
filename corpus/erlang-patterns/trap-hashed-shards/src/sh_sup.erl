-module(sh_sup).
-behaviour(supervisor).

-export([start_link/0]).
-export([init/1]).

start_link() ->
    supervisor:start_link({local, ?MODULE}, ?MODULE, []).

init([]) ->
    {ok, {#{}, [#{id => I, start => {sh_shard, start_link, [I]}} || I <- lists:seq(0, 1)]}}.

