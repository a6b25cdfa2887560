-module(db_pool).
-behaviour(gen_server).

-export([start_link/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-record(p, {free = [conn1], waiting = queue:new()}).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

init([]) ->
    {ok, #p{}}.

handle_call(checkout, _, S = #p{free = [C | Cs]}) ->
    {reply, C, S#p{free = Cs}};
handle_call(checkout, From, S = #p{waiting = W}) ->
    {noreply, S#p{waiting = queue:in(From, W)}}.

handle_cast({checkin, C}, S) ->
    case queue:out(S#p.waiting) of
        {{value, F}, W} -> gen_server:reply(F, C), {noreply, S#p{waiting = W}};
        {empty, _} -> {noreply, S#p{free = [C | S#p.free]}}
    end.

handle_info(_Info, S) ->
    {noreply, S}.

