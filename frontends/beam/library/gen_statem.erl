%% The generic state machine. Each step gives {State, Data, Agenda}.
-module(gen_statem).
-include("library_model.hrl").

-export([start/3, start/4, start_link/3, start_link/4, start_monitor/3, start_monitor/4,
         enter_loop/4, enter_loop/5, enter_loop/6, stop/1, stop/3, call/2, call/3, cast/2,
         reply/1, reply/2]).
-export([send_request/2, send_request/4, wait_response/1, wait_response/2, wait_response/3,
         receive_response/1, receive_response/2, receive_response/3, check_response/2,
         check_response/3, reqids_new/0, reqids_add/3, reqids_size/1, reqids_to_list/1]).
-export(['$resume'/5]).

-server_loop([loop/5]).
-resumes(['$resume'/5]).

-callback init(term()) -> term().
-callback callback_mode() -> term().
%% Stands for every state function.
-callback 'StateName'(term(), term(), term()) -> term().
-callback handle_event(term(), term(), term(), term()) -> term().
-callback terminate(term(), term(), term()) -> term().
-callback code_change(term(), term(), term(), term()) -> term().
-callback format_status(term()) -> term().
-callback format_status(term(), term()) -> term().

%% An event is {Type, Content} and a timer is {Type, Content, now | Time}. Timers expire through
%% the loop's own timeout, so they need no messages. The modules hide the one that was started.
-record(agenda, {events = [], postponed = [], timers = [], modules = []}).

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

call(Server, Request) -> gen:'$call'({gen_statem, call}, Server, '$gen_call', Request, infinity).
call(Server, Request, Timeout) when not ?UNKNOWN(Timeout), is_tuple(Timeout) ->
    gen:'$call'({gen_statem, call}, Server, '$gen_call', Request, element(2, Timeout));
call(Server, Request, Timeout) ->
    gen:'$call'({gen_statem, call}, Server, '$gen_call', Request, Timeout).

cast(Server, Request) -> gen:'$send'(Server, Request, {'$gen_cast', Request}).

reply(Replies) when ?UNKNOWN(Replies) -> ok;
reply({reply, From, Reply}) -> gen:reply(From, Reply);
reply([]) -> ok;
reply([First | Rest]) ->
    reply(First),
    reply(Rest).
reply(From, Reply) -> gen:reply(From, Reply).

send_request(Server, Request) -> gen:send_request(Server, '$gen_call', Request).
send_request(Server, Request, Tag, Ids) -> gen:send_request(Server, '$gen_call', Request, Tag, Ids).
wait_response(Id) -> gen:wait_response(Id, infinity).
wait_response(Id, Timeout) -> gen:wait_response(Id, Timeout).
wait_response(Ids, Timeout, Delete) -> gen:wait_response(Ids, Timeout, Delete).
receive_response(Id) -> gen:receive_response(Id, infinity).
receive_response(Id, Timeout) -> gen:receive_response(Id, Timeout).
receive_response(Ids, Timeout, Delete) -> gen:receive_response(Ids, Timeout, Delete).
check_response(Message, Id) -> gen:check_response(Message, Id).
check_response(Message, Ids, Delete) -> gen:check_response(Message, Ids, Delete).
reqids_new() -> gen:reqids_new().
reqids_add(Id, Tag, Ids) -> gen:reqids_add(Id, Tag, Ids).
reqids_size(Ids) -> gen:reqids_size(Ids).
reqids_to_list(Ids) -> gen:reqids_to_list(Ids).

%%% The machine

initialize(Parent, Name, Mod, Args) ->
    {State, Data, Actions} =
        case try Mod:init(Args) catch throw:Thrown -> Thrown end of
            Result when ?UNKNOWN(Result) -> {'$prim':unknown(), '$prim':unknown(), []};
            {ok, First, Initial} -> {First, Initial, []};
            {ok, First, Initial, Given} -> {First, Initial, Given};
            Result -> gen:'$refuse'(Name, Result)
        end,
    proc_lib:init_ack({ok, self()}),
    run(Parent, Mod, State, Data, Actions).

enter_loop(Mod, _, State, Data) -> run(proc_lib:'$parent'(), Mod, State, Data, []).
enter_loop(Mod, _, State, Data, Actions) when not ?UNKNOWN(Actions), is_list(Actions) ->
    run(proc_lib:'$parent'(), Mod, State, Data, Actions);
enter_loop(Mod, Options, State, Data, _) -> enter_loop(Mod, Options, State, Data).
enter_loop(Mod, _, State, Data, _, Actions) -> run(proc_lib:'$parent'(), Mod, State, Data, Actions).

run(Parent, Mod, State, Data, Actions) ->
    {_, Entered, Agenda} = on_enter(State, Mod, State, Data, perform(Actions, none, #agenda{})),
    loop(Parent, Mod, State, Entered, Agenda).

'$resume'(Parent, Mod, State, Data, Agenda) when ?IS(Agenda, #agenda{}) ->
    loop(Parent, Mod, State, Data, Agenda);
'$resume'(Parent, Mod, State, Data, _) ->
    Timers = [{Type, '$prim':unknown(), 1} || Type <- [state_timeout, timeout]],
    loop(Parent, Mod, State, Data, #agenda{timers = Timers}).

loop(Parent, Mod, State, Data, Agenda) ->
    {Next, NextData, NextAgenda} =
        case Agenda of
            #agenda{events = [{Type, Content} | Events]} ->
                on_event(Type, Content, Mod, State, Data, Agenda#agenda{events = Events});
            #agenda{timers = [{_, _, now} = Timer | _]} ->
                on_timer([Timer], Mod, State, Data, Agenda);
            #agenda{timers = Timers} ->
                Timeout = shortest(Timers),
                receive
                    Message ->
                        ?DEBUG({in, Message}),
                        case Message of
                            _ when ?UNKNOWN(Message) ->
                                on_event(info, Message, Mod, State, Data, Agenda);
                            {'$gen_call', From, Request} ->
                                on_event({call, From}, Request, Mod, State, Data, Agenda);
                            {'$gen_cast', Request} ->
                                on_event(cast, Request, Mod, State, Data, Agenda);
                            {system, _, {terminate, Reason}} ->
                                terminate(Reason, current(Mod, Agenda), State, Data);
                            {system, From, Request} ->
                                Owner = {gen_statem, current(Mod, Agenda), Parent},
                                {Shown, ShownData} = sys:'$answer'(Request, From, Owner, {State, Data}),
                                {Shown, ShownData, Agenda};
                            {'EXIT', Pid, Reason} when ?IS(Pid, Parent) ->
                                terminate(Reason, current(Mod, Agenda), State, Data);
                            _ ->
                                on_event(info, Message, Mod, State, Data, Agenda)
                        end
                after Timeout -> on_timer(Timers, Mod, State, Data, Agenda)
                end
        end,
    loop(Parent, Mod, Next, NextData, NextAgenda).

shortest([]) -> infinity;
shortest([{_, _, Time} | Timers]) -> shortest(Timers, Time).

shortest([], Least) -> Least;
shortest([{_, _, Time} | Timers], Least) when Time < Least -> shortest(Timers, Time);
shortest([_ | Timers], Least) -> shortest(Timers, Least).

%% The model has no clock, so any of the timers may be the first.
on_timer([{Type, Content, _} | Others], Mod, State, Data, Agenda) ->
    case Others =:= [] orelse '$prim':unknown() of
        true ->
            Timers = without(Type, Agenda#agenda.timers),
            on_event(Type, Content, Mod, State, Data, Agenda#agenda{timers = Timers});
        _ ->
            on_timer(Others, Mod, State, Data, Agenda)
    end.

on_event(Type, Content, Mod, State, Data, Agenda) ->
    {Next, NextData, Actions, Repeats} = invoke(Type, Content, current(Mod, Agenda), State, Data),
    #agenda{events = Queued, postponed = Postponed, timers = Timers, modules = Modules} = Agenda,
    Event = {Type, Content},
    Running = without(timeout, Timers),
    case Next of
        State ->
            Asked = perform(Actions, Event, #agenda{timers = Running, modules = Modules}),
            Stayed = Asked#agenda{events = Asked#agenda.events ++ Queued,
                                  postponed = Postponed ++ Asked#agenda.postponed},
            case Repeats of
                true -> on_enter(State, Mod, State, NextData, Stayed);
                false -> {State, NextData, Stayed}
            end;
        _ ->
            Kept = #agenda{timers = without(state_timeout, Running), modules = Modules},
            Asked = perform(Actions, Event, Kept),
            Events = Asked#agenda.events ++ Postponed ++ Asked#agenda.postponed ++ Queued,
            on_enter(State, Mod, Next, NextData, Asked#agenda{events = Events, postponed = []})
    end.

on_enter(Old, Mod, State, Data, Agenda) ->
    Current = current(Mod, Agenda),
    case '$options':value(state_enter, Current:callback_mode(), false) of
        true ->
            {Entered, Next, Actions, Repeats} = invoke(enter, Old, Current, State, Data),
            ?IF_CLOSED(check_entry(Entered, Actions, Current, State, Next), ok),
            case Repeats of
                false -> {State, Next, perform(Actions, none, Agenda)};
                true -> on_enter(Old, Mod, State, Next, perform(Actions, none, Agenda))
            end;
        false ->
            {State, Data, Agenda}
    end.

%% On entering a state, a callback may neither leave it nor touch the events.
check_entry(Entered, Actions, Mod, State, Data) ->
    Stays = ?UNKNOWN(Entered) orelse ?UNKNOWN(State) orelse Entered =:= State,
    (Stays andalso suits_entry(Actions))
        orelse terminate({bad_state_enter_action_from_state_function, Actions}, Mod, State, Data).

suits_entry(Action) when ?UNKNOWN(Action) -> true;
suits_entry([Action | Actions]) -> suits_entry(Action) andalso suits_entry(Actions);
suits_entry({next_event, _, _}) -> false;
suits_entry({Tag, _}) when Tag =:= push_callback_module; Tag =:= change_callback_module -> false;
suits_entry(Action) -> Action =/= postpone andalso Action =/= {postpone, true} andalso Action =/= pop_callback_module.

current(Mod, #agenda{modules = []}) -> Mod;
current(_, #agenda{modules = [Mod | _]}) -> Mod.

%% Gives {State, Data, Actions, whether the state is entered again}.
invoke(Type, Content, Mod, State, Data) ->
    Returned =
        try
            case has_state_functions(Mod:callback_mode()) of
                true -> Mod:State(Type, Content, Data);
                false -> Mod:handle_event(Type, Content, State, Data)
            end
        catch
            throw:Thrown -> Thrown;
            Class:Why -> {stop, gen:'$exit_reason'(Class, Why)}
        end,
    case Returned of
        _ when ?UNKNOWN(Returned) -> {State, Data, Returned, false};
        {next_state, Next, New} -> {Next, New, [], false};
        {next_state, Next, New, Actions} -> {Next, New, Actions, false};
        {keep_state, New} -> {State, New, [], false};
        {keep_state, New, Actions} -> {State, New, Actions, false};
        keep_state_and_data -> {State, Data, [], false};
        {keep_state_and_data, Actions} -> {State, Data, Actions, false};
        {repeat_state, New} -> {State, New, [], true};
        {repeat_state, New, Actions} -> {State, New, Actions, true};
        repeat_state_and_data -> {State, Data, [], true};
        {repeat_state_and_data, Actions} -> {State, Data, Actions, true};
        stop -> terminate(normal, Mod, State, Data);
        {stop, Reason} -> terminate(Reason, Mod, State, Data);
        {stop, Reason, New} -> terminate(Reason, Mod, State, New);
        {stop_and_reply, Reason, Replies} ->
            reply(Replies),
            terminate(Reason, Mod, State, Data);
        {stop_and_reply, Reason, Replies, New} ->
            reply(Replies),
            terminate(Reason, Mod, State, New);
        _ -> terminate({bad_return_from_state_function, '$prim':unknown()}, Mod, State, Data)
    end.

has_state_functions(Mode) when ?UNKNOWN(Mode) -> false;
has_state_functions(state_functions) -> true;
has_state_functions([state_functions | _]) -> true;
has_state_functions([_, state_functions | _]) -> true;
has_state_functions(_) -> false.

terminate(Reason, Mod, State, Data) ->
    '$prim':is_exported(Mod, terminate, 3)
        andalso try Mod:terminate(Reason, State, Data) catch throw:_ -> ok end,
    ?ENDS(Reason, {gen_statem, Mod, none}, {State, Data}),
    exit(Reason).

%%% Actions

perform(Actions, Event, Agenda) when ?UNKNOWN(Actions) -> act(Actions, Event, Agenda);
perform([], _, Agenda) -> Agenda;
perform([Action | Actions], Event, Agenda) -> perform(Actions, Event, act(Action, Event, Agenda));
perform(Action, Event, Agenda) -> act(Action, Event, Agenda).

%% An unknown action may be the reply, and must not leave the caller waiting.
act(Action, {{call, From}, _}, Agenda) when ?UNKNOWN(Action) ->
    gen:reply(From, '$prim':unknown()),
    Agenda;
act(Action, _, Agenda) when ?UNKNOWN(Action) -> Agenda;
act({reply, From, Reply}, _, Agenda) ->
    gen:reply(From, Reply),
    Agenda;
act({next_event, Type, Content}, _, #agenda{events = Events} = Agenda) ->
    Agenda#agenda{events = Events ++ [{Type, Content}]};
act(postpone, {_, _} = Event, Agenda) -> Agenda#agenda{postponed = [Event]};
act({postpone, true}, {_, _} = Event, Agenda) -> Agenda#agenda{postponed = [Event]};
act({postpone, _}, {_, _}, Agenda) -> Agenda#agenda{postponed = []};
act({push_callback_module, Mod}, _, #agenda{modules = Modules} = Agenda) ->
    Agenda#agenda{modules = [Mod | Modules]};
act({change_callback_module, Mod}, _, #agenda{modules = [_ | Modules]} = Agenda) ->
    Agenda#agenda{modules = [Mod | Modules]};
act({change_callback_module, Mod}, _, Agenda) -> Agenda#agenda{modules = [Mod]};
act(pop_callback_module, _, #agenda{modules = [_ | Modules]} = Agenda) ->
    Agenda#agenda{modules = Modules};
act({hibernate, _}, _, Agenda) -> Agenda;
act({postpone, _}, _, Agenda) -> Agenda;
act({Type, Time, Content}, _, Agenda) -> set_timer(Type, Time, Content, Agenda);
act({Type, Time, Content, _}, _, Agenda) -> set_timer(Type, Time, Content, Agenda);
act({Type, cancel}, _, Agenda) -> set_timer(Type, infinity, undefined, Agenda);
act(Time, _, Agenda) when is_integer(Time); Time =:= infinity ->
    set_timer(timeout, Time, Time, Agenda);
act(Action, _, Agenda) ->
    ?IF_CLOSED((Action =:= hibernate orelse Action =:= postpone orelse exit({bad_action_from_state_function, Action})), ok),
    Agenda.

set_timer(Type, Time, Content, #agenda{timers = Timers} = Agenda) ->
    Others = without(Type, Timers),
    Set =
        if
            ?IS(Time, infinity) -> Others;
            ?IS(Time, 0) -> expire_now(Type, Content, Others);
            ?IS(Time, update), Others =:= Timers -> expire_now(Type, Content, Others);
            not ?UNKNOWN(Time), is_integer(Time) -> Others ++ [{Type, Content, Time}];
            true -> Others ++ [{Type, Content, 1}]
        end,
    Agenda#agenda{timers = Set}.

expire_now(Type, Content, [{_, _, now} = Earlier | Timers]) ->
    [Earlier | expire_now(Type, Content, Timers)];
expire_now(Type, Content, Timers) -> [{Type, Content, now} | Timers].

without(_, []) -> [];
without(Type, [{Type, _, _} | Timers]) -> Timers;
without(Type, [Timer | Timers]) -> [Timer | without(Type, Timers)].
