-module(ls_listener).
-behaviour(gen_server).

-export([start_link/0, grow/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

grow() ->
    gen_server:call(?MODULE, grow, infinity).

init([]) ->
    {ok, []}.

handle_call(grow, _, S) ->
    {ok, P} = proc_lib:start_link(ls_acceptor, init, [self()]),
    P ! {configure, self(), #{backlog => 5}},
    {reply, ok, [P | S]}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

