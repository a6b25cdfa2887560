-module(hl_health).
-behaviour(gen_server).

-export([start_link/0, watch/1, note/1, dump/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

watch(N) ->
    gen_server:cast(?MODULE, {watch, N}).

note(E) ->
    gen_server:cast(?MODULE, {note, E}).
dump() ->
    gen_server:call(?MODULE, dump, 30000).

init([]) ->
    {ok, {[], none}}.

handle_call(dump, _, S = {Ns, _}) ->
    {reply, maps:from_list(lists:map(fun peek/1, Ns)), S};
handle_call({note, E}, _, {Ns, _}) ->
    {reply, ok, {Ns, E}}.

handle_cast({note, E}, {Ns, _}) ->
    {noreply, {Ns, E}};
handle_cast({watch, N}, {Ns, E}) ->
    {noreply, {lists:usort([N | Ns]), E}}.

peek(N) ->
    {N, sys:get_state(N)}.
handle_info(_Info, S) ->
    {noreply, S}.

