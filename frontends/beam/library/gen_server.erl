%% The generic server. Each step gives {State, Action}: a timeout, infinity, {continue, _} or
%% {timeout, Time, Message}.
-module(gen_server).
-include("library_model.hrl").

-export([start/3, start/4, start_link/3, start_link/4, start_monitor/3, start_monitor/4,
         enter_loop/3, enter_loop/4, enter_loop/5, stop/1, stop/3, call/2, call/3, cast/2,
         reply/2, abcast/2, abcast/3, multi_call/2, multi_call/3, multi_call/4]).
-export([send_request/2, send_request/4, wait_response/2, wait_response/3, receive_response/2,
         receive_response/3, check_response/2, check_response/3, reqids_new/0, reqids_add/3,
         reqids_size/1, reqids_to_list/1]).
-export(['$resume'/4]).

-server_loop([loop/4]).
-resumes(['$resume'/4]).

-callback init(term()) -> term().
-callback handle_call(term(), term(), term()) -> term().
-callback handle_cast(term(), term()) -> term().
-callback handle_info(term(), term()) -> term().
-callback handle_continue(term(), term()) -> term().
-callback terminate(term(), term()) -> term().
-callback code_change(term(), term(), term()) -> term().
-callback format_status(term()) -> term().
-callback format_status(term(), term()) -> term().

%%% Clients

start(Mod, Args, Options) -> launch(nolink, anonymous, Mod, Args, Options).
start(Name, Mod, Args, Options) -> launch(nolink, Name, Mod, Args, Options).
start_link(Mod, Args, Options) -> launch(link, anonymous, Mod, Args, Options).
start_link(Name, Mod, Args, Options) -> launch(link, Name, Mod, Args, Options).
start_monitor(Mod, Args, Options) -> launch(monitor, anonymous, Mod, Args, Options).
start_monitor(Name, Mod, Args, Options) -> launch(monitor, Name, Mod, Args, Options).

launch(Link, Name, Mod, Args, Options) ->
    gen:'$start'(Link, Name, Options, fun(Parent) -> initialize(Parent, Name, Mod, Args) end).

stop(Server) -> gen:stop(Server, normal, infinity).
stop(Server, Reason, Timeout) -> gen:stop(Server, Reason, Timeout).

call(Server, Request) -> gen:'$call'({gen_server, call}, Server, '$gen_call', Request, 5000).
call(Server, Request, Timeout) ->
    gen:'$call'({gen_server, call}, Server, '$gen_call', Request, Timeout).

cast(Server, Request) -> gen:'$send'(Server, Request, {'$gen_cast', Request}).

reply(From, Reply) -> gen:reply(From, Reply).

abcast(Name, Request) -> abcast([node()], Name, Request).
abcast(Nodes, _, _) when ?UNKNOWN(Nodes) -> abcast;
abcast([], _, _) -> abcast;
abcast([Node | Nodes], Name, Request) ->
    cast({Name, Node}, Request),
    abcast(Nodes, Name, Request).

multi_call(Name, Request) -> multi_call([node() | erlang:nodes()], Name, Request, infinity).
multi_call(Nodes, Name, Request) -> multi_call(Nodes, Name, Request, infinity).
multi_call(Nodes, _, _, _) when ?UNKNOWN(Nodes) -> {'$prim':unknown(), '$prim':unknown()};
multi_call([], _, _, _) -> {[], []};
multi_call([Node | Nodes], Name, Request, Timeout) ->
    Outcome = call_one_of_many({Name, Node}, Request, Timeout),
    {Replies, Bad} = multi_call(Nodes, Name, Request, Timeout),
    case Outcome of
        {ok, Reply} -> {[{Node, Reply} | Replies], Bad};
        bad -> {Replies, [Node | Bad]}
    end.

%% Release 25 gives up on the caller itself at once, where later ones wait for it.
call_one_of_many(Server, Request, Timeout) ->
    case gen:'$where'(Server, Request) of
        Pid when ?IS(Pid, self()), ?IS(Timeout, infinity), ?RELEASE < 26 ->
            bad;
        _ ->
            try {ok, call(Server, Request, Timeout)}
            catch exit:_ -> bad
            end
    end.

send_request(Server, Request) -> gen:send_request(Server, '$gen_call', Request).
send_request(Server, Request, Tag, Ids) -> gen:send_request(Server, '$gen_call', Request, Tag, Ids).
wait_response(Id, Timeout) -> gen:wait_response(Id, Timeout).
wait_response(Ids, Timeout, Delete) -> gen:wait_response(Ids, Timeout, Delete).
receive_response(Id, Timeout) -> gen:receive_response(Id, Timeout).
receive_response(Ids, Timeout, Delete) -> gen:receive_response(Ids, Timeout, Delete).
check_response(Message, Id) -> gen:check_response(Message, Id).
check_response(Message, Ids, Delete) -> gen:check_response(Message, Ids, Delete).
reqids_new() -> gen:reqids_new().
reqids_add(Id, Tag, Ids) -> gen:reqids_add(Id, Tag, Ids).
reqids_size(Ids) -> gen:reqids_size(Ids).
reqids_to_list(Ids) -> gen:reqids_to_list(Ids).

%%% The server

initialize(Parent, Name, Mod, Args) ->
    {State, Action} =
        case try Mod:init(Args) catch throw:Thrown -> Thrown end of
            Result when ?UNKNOWN(Result) -> {'$prim':unknown(), infinity};
            {ok, Initial} -> {Initial, infinity};
            {ok, Initial, First} -> {Initial, action(First)};
            %% The form of gen_server2, which adds its backoff and a new callback module.
            Result when element(1, Result) =:= ok -> {element(2, Result), action(element(3, Result))};
            Result -> gen:'$refuse'(Name, Result)
        end,
    proc_lib:init_ack({ok, self()}),
    loop(Parent, Mod, State, Action).

enter_loop(Mod, _, State) -> loop(proc_lib:'$parent'(), Mod, State, infinity).
enter_loop(Mod, Options, State, Name) when ?UNKNOWN(Name) -> enter_loop(Mod, Options, State);
enter_loop(Mod, Options, State, Name)
  when element(1, Name) =:= local; element(1, Name) =:= global; element(1, Name) =:= via;
       is_pid(Name) ->
    enter_loop(Mod, Options, State);
enter_loop(Mod, _, State, Action) -> loop(proc_lib:'$parent'(), Mod, State, action(Action)).
enter_loop(Mod, _, State, _, Action) -> loop(proc_lib:'$parent'(), Mod, State, action(Action)).

'$resume'(Parent, Mod, State, Pause) -> loop(Parent, Mod, State, time(Pause)).

loop(Parent, Mod, State, {continue, Step}) ->
    {Next, Action} = on_continue(Step, Mod, State),
    loop(Parent, Mod, Next, Action);
loop(Parent, Mod, State, Pause) ->
    Timeout = case Pause of {timeout, Time, _} -> Time; _ -> Pause end,
    {Next, Action} =
        receive
            Message ->
                ?DEBUG({in, Message}),
                case Message of
                    _ when ?UNKNOWN(Message) -> on_info(Message, Mod, State);
                    {'$gen_call', From, Request} -> on_call(Request, From, Mod, State);
                    {'$gen_cast', Request} -> on_cast(Request, Mod, State);
                    {system, _, {terminate, Reason}} -> terminate(Reason, Mod, State);
                    {system, From, Request} ->
                        {sys:'$answer'(Request, From, {gen_server, Mod, Parent}, State), Pause};
                    {'EXIT', Pid, Reason} when ?IS(Pid, Parent) -> terminate(Reason, Mod, State);
                    _ -> on_info(Message, Mod, State)
                end
        after Timeout -> on_info(case Pause of {timeout, _, Info} -> Info; _ -> timeout end, Mod, State)
        end,
    loop(Parent, Mod, Next, Action).

on_call(Request, From, Mod, State) ->
    case try Mod:handle_call(Request, From, State) catch Class:Why -> caught(Class, Why, State) end of
        Result when ?UNKNOWN(Result) ->
            gen:reply(From, '$prim':unknown()),
            {State, infinity};
        {reply, Reply, Next} ->
            gen:reply(From, Reply),
            {Next, infinity};
        {reply, Reply, Next, Action} ->
            gen:reply(From, Reply),
            {Next, action(Action)};
        {stop, Reason, Reply, Next} ->
            try terminate(Reason, Mod, Next) after gen:reply(From, Reply) end;
        Result ->
            proceed(Result, Mod, State)
    end.

on_cast(Request, Mod, State) ->
    Result = try Mod:handle_cast(Request, State) catch Class:Why -> caught(Class, Why, State) end,
    proceed(Result, Mod, State).

on_continue(Step, Mod, State) ->
    Result = try Mod:handle_continue(Step, State) catch Class:Why -> caught(Class, Why, State) end,
    proceed(Result, Mod, State).

on_info(Info, Mod, State) ->
    case '$prim':is_exported(Mod, handle_info, 2) of
        true ->
            Result = try Mod:handle_info(Info, State) catch Class:Why -> caught(Class, Why, State) end,
            proceed(Result, Mod, State);
        false ->
            {State, infinity}
    end.

caught(throw, Result, _) -> Result;
caught(Class, Reason, State) -> {stop, gen:'$exit_reason'(Class, Reason), State}.

proceed(Result, _, State) when ?UNKNOWN(Result) -> {State, infinity};
proceed({noreply, Next}, _, _) -> {Next, infinity};
proceed({noreply, Next, Action}, _, _) -> {Next, action(Action)};
proceed({stop, Reason, Next}, Mod, _) -> terminate(Reason, Mod, Next);
proceed(_, Mod, State) -> terminate({bad_return_value, '$prim':unknown()}, Mod, State).

action(Action) when ?UNKNOWN(Action) -> 1;
action({continue, _} = Continue) -> Continue;
action(Action) when is_atom(Action) -> infinity;
action(Action) when is_tuple(Action) -> {timeout, time(element(2, Action)), element(3, Action)};
action(Time) -> time(Time).

time(Time) when not ?UNKNOWN(Time), is_integer(Time) -> Time;
time(Time) when ?IS(Time, infinity) -> infinity;
time(_) -> 1.

terminate(Reason, Mod, State) ->
    '$prim':is_exported(Mod, terminate, 2)
        andalso try Mod:terminate(Reason, State) catch throw:_ -> ok end,
    ?ENDS(Reason, {gen_server, Mod, none}, State),
    exit(Reason).
