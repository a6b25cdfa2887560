%% System messages.
-module(sys).
-include("library_model.hrl").

-export([get_state/1, get_state/2, replace_state/2, replace_state/3, get_status/1, get_status/2,
         suspend/1, suspend/2, resume/1, resume/2, terminate/2, terminate/3, change_code/4,
         change_code/5, log/2, log/3, log_to_file/2, log_to_file/3, trace/2, trace/3,
         statistics/2, statistics/3, no_debug/1, no_debug/2, install/2, install/3, remove/2,
         remove/3]).
-export(['$answer'/4, '$debug'/1, '$report_end'/3, handle_system_msg/6, handle_system_msg/7, debug_options/1, handle_debug/4,
         get_debug/3, get_log/1, print_log/1]).

-callback system_continue(term(), term(), term()) -> term().
-callback system_terminate(term(), term(), term(), term()) -> term().
-callback system_get_state(term()) -> term().
-callback system_replace_state(term(), term()) -> term().
-callback system_code_change(term(), term(), term(), term()) -> term().

get_state(Name) -> get_state(Name, 5000).
get_state(Name, Timeout) -> ask(Name, get_state, get_state, Timeout).
replace_state(Name, Fun) -> replace_state(Name, Fun, 5000).
replace_state(Name, Fun, Timeout) ->
    case ask(Name, replace_state, {replace_state, Fun}, Timeout) of
        Reply when ?IS(Reply, '$failed') -> error({callback_failed, Fun, '$prim':unknown()});
        Reply -> Reply
    end.
get_status(Name) -> get_status(Name, 5000).
get_status(Name, Timeout) -> ask(Name, get_status, get_status, Timeout).
suspend(Name) -> suspend(Name, 5000).
suspend(Name, Timeout) -> ask(Name, suspend, suspend, Timeout).
resume(Name) -> resume(Name, 5000).
resume(Name, Timeout) -> ask(Name, resume, resume, Timeout).
change_code(Name, Mod, Version, Extra) -> change_code(Name, Mod, Version, Extra, 5000).
change_code(Name, _, Version, Extra, Timeout) ->
    ask(Name, change_code, {change_code, Version, Extra}, Timeout).
log(Name, Flag) -> log(Name, Flag, 5000).
log(Name, Flag, Timeout) -> debug(Name, log, Flag, Timeout).
log_to_file(Name, File) -> log_to_file(Name, File, 5000).
log_to_file(Name, _, Timeout) -> debug(Name, log_to_file, set, Timeout).
trace(Name, Flag) -> trace(Name, Flag, 5000).
trace(Name, _, Timeout) -> debug(Name, trace, set, Timeout).
statistics(Name, Flag) -> statistics(Name, Flag, 5000).
statistics(Name, Flag, Timeout) -> debug(Name, statistics, Flag, Timeout).
no_debug(Name) -> no_debug(Name, 5000).
no_debug(Name, Timeout) -> ask(Name, no_debug, no_debug, Timeout).
install(Name, Hook) -> install(Name, Hook, 5000).
install(Name, Hook, Timeout) -> ask(Name, install, {install, Hook}, Timeout).
remove(Name, Hook) -> remove(Name, Hook, 5000).
remove(Name, Hook, Timeout) -> ask(Name, remove, {remove, Hook}, Timeout).

terminate(Name, Reason) -> terminate(Name, Reason, 5000).
terminate(Name, Reason, Timeout) ->
    ask(Name, terminate, debug, Timeout),
    gen:'$send'(Name, {terminate, Reason}, {system, nobody, {terminate, Reason}}).

debug(Name, Function, Flag, Timeout) ->
    ask(Name, Function, debug, Timeout),
    if
        ?IS(Flag, get) -> {ok, '$prim':unknown()};
        true -> ok
    end.

ask(Name, Function, Request, Timeout) ->
    gen:'$call'({sys, Function}, Name, system, Request, Timeout).

%%% In the target. An owner is {Behaviour, Module, Parent}.

%% Gives the next state.
'$answer'(Request, From, Owner, State) ->
    {Reply, Next} = act(Request, Owner, State),
    gen:reply(From, Reply),
    if
        ?IS(Request, suspend) -> suspended(Owner, Next);
        true -> Next
    end.

act(Request, _, State) when ?UNKNOWN(Request) -> {'$prim':unknown(), State};
act(get_state, {special, Mod, _}, Misc) ->
    {ok, State} =
        case '$prim':is_exported(Mod, system_get_state, 1) of
            true -> Mod:system_get_state(Misc);
            false -> {ok, Misc}
        end,
    {State, Misc};
act(get_state, Owner, State) -> {shown(Owner, State), State};
act(get_status, Owner, State) ->
    format_status(normal, Owner, State),
    {{status, self(), '$prim':unknown(), '$prim':unknown()}, State};
act({replace_state, Fun}, Owner, State) ->
    try replace(Fun, Owner, State)
    catch _:_ -> {'$failed', State}
    end;
act({change_code, _, _} = Request, _, State) -> {{error, {unknown_system_msg, Request}}, State};
act(Request, _, State) ->
    set_debugging(Request),
    {ok, State}.

%% A supervisor's state is not that of its model.
shown({supervisor, _, _}, _) -> ?UNMODELLED;
shown({gen_event, _, _}, Handlers) -> ?IF_CLOSED(gen_event:'$states'(Handlers), '$prim':unknown());
shown(_, State) -> State.

replace(Fun, {gen_event, _, _} = Owner, Handlers) ->
    Next = ?IF_CLOSED(gen_event:'$map_states'(Fun, Handlers), begin Fun('$prim':unknown()), Handlers end),
    {shown(Owner, Next), Next};
replace(Fun, {Behaviour, Mod, _} = Owner, State) ->
    case Behaviour =:= special andalso '$prim':is_exported(Mod, system_replace_state, 2) of
        true ->
            {ok, Shown, Next} = Mod:system_replace_state(Fun, State),
            {Shown, Next};
        false ->
            Next = Fun(shown(Owner, State)),
            {Next, Next}
    end.

%% Only system messages and the end of the parent get through.
suspended({_, _, Parent} = Owner, State) ->
    receive
        {system, From, Request} when ?IS(Request, resume) ->
            gen:reply(From, ok),
            State;
        {system, _, Request} = Message when not ?UNKNOWN(Request), element(1, Request) =:= terminate ->
            finish(element(2, Request), Message, Owner, State);
        {'EXIT', Pid, Reason} = Message when ?IS(Pid, Parent) ->
            finish(Reason, Message, Owner, State);
        {system, From, Request} when not ?UNKNOWN(Request) ->
            {Reply, Next} =
                case Request of
                    {change_code, Version, Extra} -> upgrade(Version, Extra, Owner, State);
                    _ -> act(Request, Owner, State)
                end,
            gen:reply(From, Reply),
            suspended(Owner, Next)
    end.

%% The loop of a behaviour knows how to end, and gets the message next.
finish(Reason, _, {special, Mod, Parent}, Misc) -> Mod:system_terminate(Reason, Parent, [], Misc);
finish(_, Message, _, State) ->
    '$prim':send(self(), Message, first),
    State.

handle_system_msg(Request, _, Parent, Mod, Debug, Misc) when ?UNKNOWN(Request) ->
    Mod:system_continue(Parent, Debug, Misc);
handle_system_msg({terminate, Reason}, _, Parent, Mod, Debug, Misc) ->
    Mod:system_terminate(Reason, Parent, Debug, Misc);
handle_system_msg(Request, From, Parent, Mod, Debug, Misc) ->
    Mod:system_continue(Parent, Debug, '$answer'(Request, From, {special, Mod, Parent}, Misc)).
handle_system_msg(Request, From, Parent, Mod, Debug, Misc, _) ->
    handle_system_msg(Request, From, Parent, Mod, Debug, Misc).

'$report_end'(Reason, _, _) when ?IS(Reason, normal); ?IS(Reason, shutdown); ?IS(element(1, Reason), shutdown) -> ok;
'$report_end'(_, {Behaviour, _, _} = Owner, State) ->
    format_status(terminate, Owner, State),
    ?REPORT({Behaviour, terminate}).

%%% Callbacks for status and upgrades

-ifdef(SYS_CALLBACKS).
format_status(Occasion, {gen_event, _, Parent}, Handlers) ->
    [format_status(Occasion, {gen_server, Mod, Parent}, State) || {Mod, _, State} <- gen_event:'$states'(Handlers)];
format_status(_, {supervisor, _, _}, _) -> ok;
format_status(Occasion, {Behaviour, Mod, Parent}, State) ->
    {Status, Parts} =
        case {Behaviour, State} of
            {gen_statem, {Name, Data}} -> {#{state => Name, data => Data, log => []}, [[], Name, Data]};
            {gen_fsm, {_, Data}} -> {none, [[], Data]};
            {special, _} -> {none, [[], running, Parent, [], State]};
            _ -> {#{state => State, log => []}, [[], State]}
        end,
    case Status =/= none andalso '$prim':is_exported(Mod, format_status, 1) of
        true -> catch Mod:format_status(Status);
        false -> '$prim':is_exported(Mod, format_status, 2) andalso (catch Mod:format_status(Occasion, Parts))
    end.

upgrade(Version, Extra, {Behaviour, Mod, _}, State) ->
    try
        case {Behaviour, State} of
            {gen_server, _} -> Mod:code_change(Version, State, Extra);
            {special, _} -> Mod:system_code_change(State, Mod, Version, Extra);
            {gen_event, _} ->
                Upgrade = fun({Own, Id, Old}) -> {Own, Id, element(2, Own:code_change(Version, Old, Extra))} end,
                {ok, gen_event:'$map_states'(Upgrade, State)};
            {supervisor, _} -> ?GAP, {ok, State};
            {_, {Name, Data}} -> Mod:code_change(Version, Name, Data, Extra)
        end
    of
        Result when ?UNKNOWN(Result) -> {ok, State};
        {ok, Next} -> {ok, Next};
        {ok, NextName, NextData} -> {ok, {NextName, NextData}};
        Failure -> {{error, Failure}, State}
    catch
        _:Reason -> {{error, Reason}, State}
    end.
-else.
format_status(_, _, _) -> ok.
upgrade(_, _, _, State) -> {ok, State}.
-endif.

%%% Debug functions, which the process keeps in its dictionary

-ifdef(DEBUG_FUNS).
hooks() ->
    case '$prim':local_get('$debug_funs') of
        {ok, Hooks} -> Hooks;
        error -> []
    end.

%% They see messages come in, but no replies or changes of state.
set_debugging({install, {Fun, State}}) -> set_debugging({install, {Fun, Fun, State}});
set_debugging({install, Hook}) -> ?GAP, '$prim':local_put('$debug_funs', [Hook | hooks()]);
set_debugging({remove, Id}) -> '$prim':local_put('$debug_funs', lists:keydelete(Id, 1, hooks()));
set_debugging(no_debug) -> '$prim':local_delete('$debug_funs');
set_debugging(_) -> ok.

'$debug'({in, Message}) when not ?UNKNOWN(Message), ?IS(element(1, Message), system) -> ok;
'$debug'(Event) ->
    Called = [{Id, Fun, try Fun(State, Event, self()) catch _:_ -> done end} || {Id, Fun, State} <- hooks()],
    '$prim':local_put('$debug_funs', [Hook || {_, _, State} = Hook <- Called, not ?IS(State, done)]).

debug_options(Options) ->
    ?UNKNOWN(Options) orelse [set_debugging(Option) || Option <- Options, not ?UNKNOWN(Option)],
    [].
-else.
set_debugging(_) -> ok.
'$debug'(_) -> ok.
debug_options(_) -> [].
-endif.

handle_debug(Debug, _, _, Event) ->
    ?DEBUG(Event),
    Debug.
get_debug(_, _, Default) -> Default.
get_log(_) -> [].
print_log(_) -> ok.
