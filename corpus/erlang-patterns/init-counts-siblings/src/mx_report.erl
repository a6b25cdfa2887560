-module(mx_report).
-behaviour(gen_server).

-export([start_link/0, sources/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, handle_continue/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

sources() ->
    gen_server:call(?MODULE, sources).

init([]) ->
    {ok, discover()}.

handle_continue(discover, _) ->
    {noreply, discover()}.

handle_call(sources, _, S) ->
    {reply, S, S}.

discover() ->
    Kids = supervisor:which_children(mx_sup),
    [Id || {Id, P, worker, _} <- Kids, is_pid(P), Id =/= ?MODULE].

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

