-module(se_coord).
-behaviour(gen_server).

-export([start_link/0, search/1, epoch/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

search(Q) ->
    gen_server:call(?MODULE, {search, Q}, infinity).

epoch() ->
    gen_server:call(?MODULE, epoch, infinity).
init([]) ->
    {ok, [begin {ok, P} = se_shard:start_link(I), P end || I <- [1, 2]]}.

handle_call(epoch, _, S) ->
    {reply, 7, S};
handle_call({search, Q}, _, S) ->
    Ids = lists:foldl(fun(P, A) -> gen_server:send_request(P, {search, Q, 7}, P, A) end, gen_server:reqids_new(), S),
    {reply, gather(Ids, []), S}.

gather(Ids, Acc) ->
    case gen_server:receive_response(Ids, infinity, true) of
        no_request -> Acc;
        {{reply, R}, _, Rest} -> gather(Rest, [R | Acc]);
        {{error, _}, _, Rest} -> gather(Rest, Acc)
    end.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

