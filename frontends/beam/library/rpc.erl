%% The older interface to remote calls, which gives failures as values.
-module(rpc).
-include("library_model.hrl").

-export([call/4, call/5, block_call/4, block_call/5, cast/4, multicall/3, multicall/4,
         multicall/5, eval_everywhere/3, eval_everywhere/4, abcast/2, abcast/3, sbcast/2,
         sbcast/3, async_call/4, yield/1, nb_yield/1, nb_yield/2, parallel_eval/1, pmap/3,
         pinfo/1, pinfo/2]).

-server_loop([rex_loop/0]).
-detached([rex/0]).
-atomic([rex/0]).

call(Node, M, F, Args) -> call(Node, M, F, Args, infinity).
call(Node, M, F, Args, Timeout) ->
    try erpc:call(Node, M, F, Args, Timeout)
    catch Class:Reason -> failure(Class, Reason)
    end.

failure(throw, Value) -> Value;
failure(error, {erpc, Reason}) -> {badrpc, Reason};
failure(error, {exception, Reason, Stack}) -> {badrpc, {'EXIT', {Reason, Stack}}};
failure(exit, {_, Reason}) -> {badrpc, {'EXIT', Reason}}.

cast(Node, M, F, Args) ->
    erpc:cast(Node, M, F, Args),
    true.

%%% Calls that run in the node's one server for them

block_call(Node, M, F, Args) -> block_call(Node, M, F, Args, infinity).
block_call(Node, M, F, Args, Timeout) when Node =:= node() ->
    try gen:'$call'(gen, rex(), '$gen_call', {block_call, M, F, Args}, Timeout)
    catch exit:Reason -> {badrpc, Reason}
    end;
block_call(Node, M, F, Args, _) -> call(Node, M, F, Args).

rex() ->
    case '$prim':locate(rex, undefined) of
        undefined ->
            Pid = '$prim':spawn(fun rex_loop/0, false),
            '$prim':register(rex, Pid),
            Pid;
        Pid ->
            Pid
    end.

rex_loop() ->
    receive
        {'$gen_call', From, {block_call, M, F, Args}} -> gen:reply(From, call(node(), M, F, Args))
    end,
    rex_loop().

%%% Several nodes

multicall(M, F, Args) -> multicall(everywhere(), M, F, Args, infinity).
multicall(M, F, Args, Timeout) when not ?UNKNOWN(M), is_atom(M) ->
    multicall(everywhere(), M, F, Args, Timeout);
multicall(Nodes, M, F, Args) -> multicall(Nodes, M, F, Args, infinity).
multicall(Nodes, M, F, Args, Timeout) when ?UNKNOWN(Nodes) ->
    {erpc:multicall(Nodes, M, F, Args, Timeout), '$prim':unknown()};
multicall([], _, _, _, _) -> {[], []};
multicall([Node | Nodes], M, F, Args, Timeout) ->
    Result = call(Node, M, F, Args, Timeout),
    {Results, Bad} = multicall(Nodes, M, F, Args, Timeout),
    if
        ?IS(Result, {badrpc, timeout}) -> {Results, [Node | Bad]};
        true -> {[Result | Results], Bad}
    end.

eval_everywhere(M, F, Args) -> eval_everywhere(everywhere(), M, F, Args).
eval_everywhere(Nodes, M, F, Args) ->
    erpc:multicast(Nodes, M, F, Args),
    abcast.

abcast(Name, Message) -> abcast(everywhere(), Name, Message).
abcast(Nodes, _, _) when ?UNKNOWN(Nodes) -> abcast;
abcast([], _, _) -> abcast;
abcast([Node | Nodes], Name, Message) ->
    {Name, Node} ! Message,
    abcast(Nodes, Name, Message).

sbcast(Name, Message) -> sbcast(everywhere(), Name, Message).
sbcast(Nodes, Name, Message) ->
    abcast(Nodes, Name, Message),
    {Nodes, []}.

everywhere() -> [node() | erlang:nodes()].

%%% Calls whose answer is collected later

async_call(Node, M, F, Args) -> erpc:send_request(Node, M, F, Args).

yield(Key) ->
    {value, Value} = nb_yield(Key, infinity),
    Value.

nb_yield(Key) -> nb_yield(Key, 0).
nb_yield(Key, Timeout) ->
    try erpc:wait_response(Key, Timeout) of
        {response, Value} -> {value, Value};
        no_response -> timeout
    catch
        Class:Reason -> {value, failure(Class, Reason)}
    end.

parallel_eval(Calls) ->
    Keys = [async_call(node(), M, F, Args) || {M, F, Args} <- Calls],
    [yield(Key) || Key <- Keys].

pmap({M, F}, Extra, Items) -> parallel_eval([{M, F, [Item | Extra]} || Item <- Items]).

pinfo(Pid) -> erlang:process_info(Pid).
pinfo(Pid, Item) -> erlang:process_info(Pid, Item).
