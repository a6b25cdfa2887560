-module(jb_runner).
-behaviour(gen_server).

-export([start_link/0, run/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

run(P) ->
    gen_server:call(?MODULE, {run, P}, infinity).
handle_call({run, P}, From, S) ->
    {_, Ref} = spawn_monitor(fun() -> gen_server:reply(From, {ok, jb_digest:file(P)}) end),
    {noreply, S#{Ref => From}}.

handle_info({'DOWN', Ref, process, _, normal}, S) ->
    {noreply, maps:remove(Ref, S)};
handle_info({'DOWN', Ref, process, _, Why}, S) ->
    logger:error("job failed: ~p", [Why]),
    gen_server:reply(maps:get(Ref, S), {error, Why}),
    {noreply, maps:remove(Ref, S)}.

init([]) ->
    {ok, #{}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

