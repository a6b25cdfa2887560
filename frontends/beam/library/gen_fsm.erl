%% The older state machine. Each step gives {State, Data, Timeout}.
-module(gen_fsm).
-include("library_model.hrl").

-export([start/3, start/4, start_link/3, start_link/4, enter_loop/4, enter_loop/5, enter_loop/6,
         stop/1, stop/3, send_event/2, send_all_state_event/2, sync_send_event/2,
         sync_send_event/3, sync_send_all_state_event/2, sync_send_all_state_event/3, reply/2,
         start_timer/2, send_event_after/2, cancel_timer/1]).
-export(['$resume'/5]).

-server_loop([loop/5]).
-resumes(['$resume'/5]).

-callback init(term()) -> term().
%% These two stand for every state function.
-callback 'StateName'(term(), term()) -> term().
-callback 'StateName'(term(), term(), term()) -> term().
-callback handle_event(term(), term(), term()) -> term().
-callback handle_sync_event(term(), term(), term(), term()) -> term().
-callback handle_info(term(), term(), term()) -> term().
-callback terminate(term(), term(), term()) -> term().
-callback code_change(term(), term(), term(), term()) -> term().
-callback format_status(term(), term()) -> term().

%% Runs a callback, and turns its crash into a request to stop.
-define(GUARDED(Call, Data), try Call catch Class:Why -> caught(Class, Why, Data) end).

%%% Clients

start(Mod, Args, Options) -> launch(nolink, anonymous, Mod, Args, Options).
start(Name, Mod, Args, Options) -> launch(nolink, Name, Mod, Args, Options).
start_link(Mod, Args, Options) -> launch(link, anonymous, Mod, Args, Options).
start_link(Name, Mod, Args, Options) -> launch(link, Name, Mod, Args, Options).

launch(Link, Name, Mod, Args, Options) ->
    gen:'$start'(Link, Name, Options, fun(Parent) -> initialize(Parent, Name, Mod, Args) end).

stop(Machine) -> gen:stop(Machine, normal, infinity).
stop(Machine, Reason, Timeout) -> gen:stop(Machine, Reason, Timeout).

send_event(Machine, Event) -> gen:'$send'(Machine, Event, {'$gen_event', Event}).
send_all_state_event(Machine, Event) -> gen:'$send'(Machine, Event, {'$gen_all_state_event', Event}).

sync_send_event(Machine, Event) -> sync_send_event(Machine, Event, 5000).
sync_send_event(Machine, Event, Timeout) ->
    gen:'$call'({gen_fsm, sync_send_event}, Machine, '$gen_sync_event', Event, Timeout).

sync_send_all_state_event(Machine, Event) -> sync_send_all_state_event(Machine, Event, 5000).
sync_send_all_state_event(Machine, Event, Timeout) ->
    Api = {gen_fsm, sync_send_all_state_event},
    gen:'$call'(Api, Machine, '$gen_sync_all_state_event', Event, Timeout).

reply(From, Reply) -> gen:reply(From, Reply).

start_timer(Time, Message) -> erlang:start_timer(Time, self(), {'$gen_timer', Message}).
send_event_after(Time, Event) -> erlang:start_timer(Time, self(), {'$gen_event', Event}).

cancel_timer(Ref) ->
    case erlang:cancel_timer(Ref) of
        false -> receive {timeout, Ref, _} -> 0 after 0 -> false end;
        Left -> Left
    end.

%%% The machine

initialize(Parent, Name, Mod, Args) ->
    {State, Data, Timeout} =
        case try Mod:init(Args) catch throw:Thrown -> Thrown end of
            Result when ?UNKNOWN(Result) -> {'$prim':unknown(), '$prim':unknown(), infinity};
            {ok, First, Initial} -> {First, Initial, infinity};
            {ok, First, Initial, Time} -> {First, Initial, poll(Time)};
            Result -> gen:'$refuse'(Name, Result)
        end,
    proc_lib:init_ack({ok, self()}),
    loop(Parent, Mod, State, Data, Timeout).

enter_loop(Mod, _, State, Data) -> loop(proc_lib:'$parent'(), Mod, State, Data, infinity).
enter_loop(Mod, _, State, Data, Time) when not ?UNKNOWN(Time), is_integer(Time) ->
    loop(proc_lib:'$parent'(), Mod, State, Data, poll(Time));
enter_loop(Mod, Options, State, Data, _) -> enter_loop(Mod, Options, State, Data).
enter_loop(Mod, _, State, Data, _, Time) -> loop(proc_lib:'$parent'(), Mod, State, Data, poll(Time)).

'$resume'(Parent, Mod, State, Data, Timeout) -> loop(Parent, Mod, State, Data, poll(Timeout)).

loop(Parent, Mod, State, Data, Timeout) ->
    {Next, NextData, NextTimeout} =
        receive
            Message ->
                ?DEBUG({in, Message}),
                case Message of
                    _ when ?UNKNOWN(Message) -> on_info(Message, Mod, State, Data);
                    {'$gen_event', Event} -> on_event(Event, Mod, State, Data);
                    {'$gen_all_state_event', Event} -> on_any_state_event(Event, Mod, State, Data);
                    {'$gen_sync_event', From, Event} -> on_call(Event, From, Mod, State, Data);
                    {'$gen_sync_all_state_event', From, Event} ->
                        on_any_state_call(Event, From, Mod, State, Data);
                    {timeout, _, Content} when ?UNKNOWN(Content) -> on_info(Message, Mod, State, Data);
                    {timeout, _, {'$gen_event', Event}} -> on_event(Event, Mod, State, Data);
                    {timeout, Ref, {'$gen_timer', Content}} ->
                        on_event({timeout, Ref, Content}, Mod, State, Data);
                    {system, _, {terminate, Reason}} -> terminate(Reason, Mod, State, Data);
                    {system, From, Request} ->
                        {Shown, ShownData} = sys:'$answer'(Request, From, {gen_fsm, Mod, Parent}, {State, Data}),
                        {Shown, ShownData, Timeout};
                    {'EXIT', Pid, Reason} when ?IS(Pid, Parent) -> terminate(Reason, Mod, State, Data);
                    _ -> on_info(Message, Mod, State, Data)
                end
        after Timeout -> on_event(timeout, Mod, State, Data)
        end,
    loop(Parent, Mod, Next, NextData, NextTimeout).

on_event(Event, Mod, State, Data) ->
    proceed(?GUARDED(Mod:State(Event, Data), Data), Mod, State, Data).

on_any_state_event(Event, Mod, State, Data) ->
    proceed(?GUARDED(Mod:handle_event(Event, State, Data), Data), Mod, State, Data).

on_call(Event, From, Mod, State, Data) ->
    answer(?GUARDED(Mod:State(Event, From, Data), Data), From, Mod, State, Data).

on_any_state_call(Event, From, Mod, State, Data) ->
    answer(?GUARDED(Mod:handle_sync_event(Event, From, State, Data), Data), From, Mod, State, Data).

on_info(Info, Mod, State, Data) ->
    case '$prim':is_exported(Mod, handle_info, 3) of
        true -> proceed(?GUARDED(Mod:handle_info(Info, State, Data), Data), Mod, State, Data);
        false -> {State, Data, infinity}
    end.

caught(throw, Result, _) -> Result;
caught(Class, Reason, Data) -> {stop, gen:'$exit_reason'(Class, Reason), Data}.

answer(Result, From, _, State, Data) when ?UNKNOWN(Result) ->
    gen:reply(From, '$prim':unknown()),
    {State, Data, infinity};
answer({reply, Reply, Next, Data}, From, _, _, _) ->
    gen:reply(From, Reply),
    {Next, Data, infinity};
answer({reply, Reply, Next, Data, Time}, From, _, _, _) ->
    gen:reply(From, Reply),
    {Next, Data, poll(Time)};
answer({stop, Reason, Reply, Data}, From, Mod, State, _) ->
    try terminate(Reason, Mod, State, Data) after gen:reply(From, Reply) end;
answer(Result, _, Mod, State, Data) -> proceed(Result, Mod, State, Data).

proceed(Result, _, State, Data) when ?UNKNOWN(Result) -> {State, Data, infinity};
proceed({next_state, Next, Data}, _, _, _) -> {Next, Data, infinity};
proceed({next_state, Next, Data, Time}, _, _, _) -> {Next, Data, poll(Time)};
proceed({stop, Reason, Data}, Mod, State, _) -> terminate(Reason, Mod, State, Data);
proceed(_, Mod, State, Data) -> terminate({bad_return_value, '$prim':unknown()}, Mod, State, Data).

poll(Time) when ?UNKNOWN(Time) -> 1;
poll(Time) when is_atom(Time) -> infinity;
poll(Time) -> Time.

terminate(Reason, Mod, State, Data) ->
    '$prim':is_exported(Mod, terminate, 3)
        andalso try Mod:terminate(Reason, State, Data) catch throw:_ -> ok end,
    ?ENDS(Reason, {gen_fsm, Mod, none}, {State, Data}),
    exit(Reason).
