-module(tr_node).
-behaviour(gen_server).

-export([start_link/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

init([]) ->
    {ok, {undefined, #{}}};
init(Parent) ->
    {ok, {Parent, #{}}}.

handle_call(total, _, S = {_, Ks}) ->
    {reply, 1 + lists:sum([gen_server:call(P, total) || P <- maps:values(Ks)]), S};
handle_call({add, []}, _, S) ->
    {reply, ok, S};
handle_call({add, [K | T]}, _, {Up, Ks}) ->
    P = case Ks of
            #{K := Old} -> Old;
            _ -> {ok, New} = gen_server:start_link(?MODULE, self(), []), New
        end,
    {reply, gen_server:call(P, {add, T}), {Up, Ks#{K => P}}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

