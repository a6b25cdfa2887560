%% The batching server. Each batch has one message.
-module(gen_batch_server).
-include("library_model.hrl").

-export([start_link/2, start_link/3, start_link/4, stop/1, stop/3, call/2, call/3, cast/2,
         cast_batch/2]).

-server_loop([loop/3]).

-callback init(term()) -> term().
-callback handle_batch(term(), term()) -> term().
-callback handle_continue(term(), term()) -> term().
-callback terminate(term(), term()) -> term().
-callback format_status(term()) -> term().

start_link(Mod, Args) -> start_link(anonymous, Mod, Args, []).
start_link(Name, Mod, Args) -> start_link(Name, Mod, Args, []).
start_link(Name, Mod, Args, Options) when ?IS(Name, undefined) ->
    start_link(anonymous, Mod, Args, Options);
start_link(Name, Mod, Args, Options) ->
    gen:'$start'(link, Name, Options, fun(Parent) -> initialize(Parent, Name, Mod, Args) end).

stop(Server) -> gen:stop(Server, normal, infinity).
stop(Server, Reason, Timeout) -> gen:stop(Server, Reason, Timeout).

call(Server, Request) -> call(Server, Request, 5000).
call(Server, Request, Timeout) ->
    gen:'$call'({gen_batch_server, call}, Server, '$gen_call', Request, Timeout).

cast(Server, Request) -> gen:'$send'(Server, Request, {'$gen_cast', Request}).
cast_batch(Server, Requests) -> lists:foreach(fun(Request) -> cast(Server, Request) end, Requests).

initialize(Parent, Name, Mod, Args) ->
    ?CUT,
    {State, Step} =
        case try Mod:init(Args) catch throw:Thrown -> Thrown end of
            Result when ?UNKNOWN(Result) -> {'$prim':unknown(), none};
            {ok, Initial} -> {Initial, none};
            {ok, Initial, First} -> {Initial, First};
            Result -> gen:'$refuse'(Name, Result)
        end,
    proc_lib:init_ack({ok, self()}),
    loop(Parent, Mod, continue(Step, Mod, State)).

loop(Parent, Mod, State) ->
    Next =
        receive
            Message ->
                case Message of
                    _ when ?UNKNOWN(Message) -> on_info(Message, Mod, State);
                    {'$gen_call', From, Request} -> on_call(Request, From, Mod, State);
                    {'$gen_cast', Request} -> on_cast(Request, Mod, State);
                    {system, _, {terminate, Reason}} -> terminate(Reason, Mod, State);
                    {system, From, Request} ->
                        sys:'$answer'(Request, From, {gen_batch_server, none, Parent}, State);
                    {'EXIT', Pid, Reason} when ?IS(Pid, Parent) -> terminate(Reason, Mod, State);
                    _ -> on_info(Message, Mod, State)
                end
        end,
    loop(Parent, Mod, Next).

on_call(Request, From, Mod, State) ->
    proceed(Mod:handle_batch([{call, From, Request}], State), From, Mod, State).
on_cast(Request, Mod, State) -> proceed(Mod:handle_batch([{cast, Request}], State), none, Mod, State).
on_info(Info, Mod, State) -> proceed(Mod:handle_batch([{info, Info}], State), none, Mod, State).

continue(Step, _, State) when ?UNKNOWN(Step) -> State;
continue({continue, Step}, Mod, State) -> proceed(Mod:handle_continue(Step, State), none, Mod, State);
continue(_, _, State) -> State.

proceed(Result, From, _, State) when ?UNKNOWN(Result) ->
    perform(Result, From),
    State;
proceed({ok, Next}, _, _, _) -> Next;
proceed({ok, Next, Step}, _, Mod, _) when not ?UNKNOWN(Step), ?IS(element(1, Step), continue) ->
    continue(Step, Mod, Next);
proceed({ok, Actions, Next}, From, _, _) ->
    perform(Actions, From),
    Next;
proceed({ok, Actions, Next, Step}, From, Mod, _) ->
    perform(Actions, From),
    continue(Step, Mod, Next);
proceed({stop, Reason}, _, Mod, State) -> terminate(Reason, Mod, State);
proceed(_, _, Mod, State) -> terminate({bad_return_value, '$prim':unknown()}, Mod, State).

%% An unknown action may be the reply, and must not leave the caller waiting.
perform(Actions, none) when ?UNKNOWN(Actions) -> ok;
perform(Actions, From) when ?UNKNOWN(Actions) -> gen:reply(From, '$prim':unknown());
perform([Action | Actions], From) ->
    perform(Action, From),
    perform(Actions, From);
perform({reply, To, Reply}, _) -> gen:reply(To, Reply);
perform(_, _) -> ok.

terminate(Reason, Mod, State) ->
    '$prim':is_exported(Mod, terminate, 2) andalso (catch Mod:terminate(Reason, State)),
    exit(Reason).
