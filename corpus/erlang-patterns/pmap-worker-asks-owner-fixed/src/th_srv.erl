-module(th_srv).
-behaviour(gen_server).

-export([start_link/0, render/1, size/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

render(Imgs) ->
    gen_server:call(?MODULE, {render, Imgs}, infinity).

size() ->
    gen_server:call(?MODULE, size, infinity).
init([]) ->
    {ok, #{size => 64}}.

handle_call(size, _, S) ->
    {reply, maps:get(size, S), S};
handle_call({render, L}, _, S) ->
    {reply, th_par:map(fun(I) -> th_image:scale(I, maps:get(size, S)) end, L), S}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

