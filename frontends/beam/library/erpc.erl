%% Remote calls. On this node a call with no timeout runs in the caller, and any other in a new
%% process. Another node answers with an unknown. A request id is {Process, Reference}.
-module(erpc).
-include("library_model.hrl").

-export([call/2, call/3, call/4, call/5, cast/2, cast/4, multicall/2, multicall/3, multicall/4,
         multicall/5, multicast/2, multicast/4, send_request/2, send_request/4, send_request/6,
         receive_response/1, receive_response/2, receive_response/3, wait_response/1,
         wait_response/2, wait_response/3, check_response/2, check_response/3, reqids_new/0,
         reqids_add/3, reqids_size/1, reqids_to_list/1]).

call(Node, Fun) -> call(Node, Fun, infinity).
call(Node, M, F, Args) -> call(Node, M, F, Args, infinity).
call(Node, M, F, Args, Timeout) -> call(Node, fun() -> apply(M, F, Args) end, Timeout).

call(Node, Fun, Options) when not ?UNKNOWN(Options), is_map(Options) ->
    Timeout = maps:get(timeout, Options, infinity),
    case maps:get(always_spawn, Options, false) of
        true when Node =:= node() -> call_in_new_process(Fun, Timeout);
        _ -> call(Node, Fun, Timeout)
    end;
call(Node, Fun, Timeout) ->
    case ?IS_HERE(Node) of
        true when ?IS(Timeout, infinity) -> result(outcome(Fun));
        true -> call_in_new_process(Fun, Timeout);
        false -> call_on(Node, Fun, Timeout)
    end.

call_on(Node, Fun, Timeout) ->
    Handle = '$prim':new_handle(),
    Caller = self(),
    case '$prim':spawn_remote(fun() -> '$prim':send(Caller, {Handle, outcome(Fun)}) end, Node) of
        Pid when ?UNKNOWN(Pid) -> '$prim':unknown();
        Pid -> receive_response({Pid, Handle}, Timeout)
    end.

call_in_new_process(Fun, Timeout) ->
    Handle = '$prim':new_handle(),
    receive_response({run(Fun, Handle), Handle}, Timeout).

run(Fun, Handle) ->
    Caller = self(),
    '$prim':spawn(fun() -> '$prim':send(Caller, {Handle, outcome(Fun)}) end, false).

elsewhere(Fun) ->
    '$prim':escape(Fun),
    '$prim':unknown().

outcome(Fun) ->
    try {ok, Fun()}
    catch
        throw:Value -> {throw, Value};
        exit:Reason -> {exit, {exception, Reason}};
        error:Reason -> {error, {exception, Reason, []}}
    end.

result(Outcome) when ?UNKNOWN(Outcome) -> Outcome;
result({ok, Value}) -> Value;
result({throw, Value}) -> throw(Value);
result({exit, Reason}) -> exit(Reason);
result({error, Reason}) -> error(Reason).

cast(Node, Fun) ->
    spawn(Node, Fun),
    ok.
cast(Node, M, F, Args) -> cast(Node, fun() -> apply(M, F, Args) end).

%%% Several nodes, one after the other. An unknown list is taken not to hold this one.

multicall(Nodes, Fun) -> multicall(Nodes, Fun, infinity).
multicall(Nodes, M, F, Args) -> multicall(Nodes, M, F, Args, infinity).
multicall(Nodes, M, F, Args, Timeout) -> multicall(Nodes, fun() -> apply(M, F, Args) end, Timeout).

multicall(Nodes, Fun, _) when ?UNKNOWN(Nodes) -> elsewhere(Fun);
multicall([], _, _) -> [];
multicall([Node | Nodes], Fun, Timeout) ->
    Outcome =
        try {ok, call(Node, Fun, Timeout)}
        catch Class:Reason -> {Class, Reason}
        end,
    [Outcome | multicall(Nodes, Fun, Timeout)].

multicast(Nodes, Fun) when ?UNKNOWN(Nodes) -> '$prim':escape(Fun);
multicast([], _) -> ok;
multicast([Node | Nodes], Fun) ->
    cast(Node, Fun),
    multicast(Nodes, Fun).
multicast(Nodes, M, F, Args) -> multicast(Nodes, fun() -> apply(M, F, Args) end).

%%% Requests whose answer is collected later

send_request(Node, Fun) ->
    Ref = '$prim':new_reference(),
    case Node =:= node() of
        true -> {run(Fun, Ref), Ref};
        false ->
            '$prim':send(self(), {Ref, {ok, elsewhere(Fun)}}),
            {'$prim':unknown(), Ref}
    end.
send_request(Node, Fun, Tag, Ids) when not ?UNKNOWN(Fun), is_function(Fun) ->
    reqids_add(send_request(Node, Fun), Tag, Ids);
send_request(Node, M, F, Args) -> send_request(Node, fun() -> apply(M, F, Args) end).
send_request(Node, M, F, Args, Tag, Ids) -> reqids_add(send_request(Node, M, F, Args), Tag, Ids).

receive_response(Id) -> receive_response(Id, infinity).
receive_response(Id, Timeout) ->
    case wait_response(Id, Timeout) of
        {response, Value} -> Value;
        no_response -> error({erpc, timeout})
    end.
receive_response(Ids, Timeout, Delete) ->
    case wait_response(Ids, Timeout, Delete) of
        {{response, Value}, Tag, Left} -> {Value, Tag, Left};
        no_response -> error({erpc, timeout});
        no_request -> no_request
    end.

wait_response(Id) -> wait_response(Id, 0).
wait_response(Id, _) when ?UNKNOWN(Id) -> {response, '$prim':unknown()};
wait_response(Id, Timeout) when not ?UNKNOWN(Timeout), is_tuple(Timeout) -> wait_response(Id, 1);
wait_response({Pid, Ref}, Timeout) ->
    case '$prim':await(Pid, Ref, Timeout) of
        {reply, Outcome} -> {response, result(Outcome)};
        {down, Reason} -> exit({signal, Reason});
        _ -> no_response
    end.
wait_response(Ids, Timeout, Delete) -> collected(gen:wait_response(Ids, Timeout, Delete)).

check_response(Message, {_, Ref}) ->
    case Message of
        {Ref, Outcome} -> {response, result(Outcome)};
        _ -> no_response
    end.
check_response(Message, Ids, Delete) -> collected(gen:check_response(Message, Ids, Delete)).

collected(Answer) when ?UNKNOWN(Answer) -> Answer;
collected({{reply, Outcome}, Tag, Left}) -> {{response, result(Outcome)}, Tag, Left};
collected(no_request) -> no_request;
collected(_) -> no_response.

reqids_new() -> gen:reqids_new().
reqids_add(Id, Tag, Ids) -> gen:reqids_add(Id, Tag, Ids).
reqids_size(Ids) -> gen:reqids_size(Ids).
reqids_to_list(Ids) -> gen:reqids_to_list(Ids).
