%% System messages.
-module(sys).
-include("library_model.hrl").

-export([get_state/1, get_state/2, replace_state/2, replace_state/3, get_status/1, get_status/2,
         suspend/1, suspend/2, resume/1, resume/2, terminate/2, terminate/3, change_code/4,
         change_code/5, log/2, log/3, log_to_file/2, log_to_file/3, trace/2, trace/3,
         statistics/2, statistics/3, no_debug/1, no_debug/2, install/2, install/3, remove/2,
         remove/3]).
-export(['$answer'/3, handle_system_msg/6, handle_system_msg/7, debug_options/1, handle_debug/4,
         get_debug/3, get_log/1, print_log/1]).

-callback system_continue(term(), term(), term()) -> term().
-callback system_terminate(term(), term(), term(), term()) -> term().
-callback system_get_state(term()) -> term().
-callback system_replace_state(term(), term()) -> term().
-callback system_code_change(term(), term(), term(), term()) -> term().

get_state(Name) -> get_state(Name, 5000).
get_state(Name, Timeout) -> ask(Name, get_state, get_state, Timeout).
replace_state(Name, Fun) -> replace_state(Name, Fun, 5000).
replace_state(Name, Fun, Timeout) -> ask(Name, replace_state, {replace_state, Fun}, Timeout).
get_status(Name) -> get_status(Name, 5000).
get_status(Name, Timeout) -> ask(Name, get_status, get_status, Timeout).
suspend(Name) -> suspend(Name, 5000).
suspend(Name, Timeout) -> ask(Name, suspend, suspend, Timeout).
resume(Name) -> resume(Name, 5000).
resume(Name, Timeout) -> ask(Name, resume, resume, Timeout).
change_code(Name, Mod, Version, Extra) -> change_code(Name, Mod, Version, Extra, 5000).
change_code(Name, _, _, _, Timeout) -> ask(Name, change_code, change_code, Timeout).
log(Name, Flag) -> log(Name, Flag, 5000).
log(Name, Flag, Timeout) -> debug(Name, log, Flag, Timeout).
log_to_file(Name, File) -> log_to_file(Name, File, 5000).
log_to_file(Name, _, Timeout) -> debug(Name, log_to_file, set, Timeout).
trace(Name, Flag) -> trace(Name, Flag, 5000).
trace(Name, _, Timeout) -> debug(Name, trace, set, Timeout).
statistics(Name, Flag) -> statistics(Name, Flag, 5000).
statistics(Name, Flag, Timeout) -> debug(Name, statistics, Flag, Timeout).
no_debug(Name) -> no_debug(Name, 5000).
no_debug(Name, Timeout) -> debug(Name, no_debug, set, Timeout).
install(Name, Hook) -> install(Name, Hook, 5000).
install(Name, _, Timeout) -> debug(Name, install, set, Timeout).
remove(Name, Hook) -> remove(Name, Hook, 5000).
remove(Name, _, Timeout) -> debug(Name, remove, set, Timeout).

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

%% Answers in the target, and gives its next state.
'$answer'(Request, From, State) ->
    {Reply, Next} =
        case Request of
            _ when ?UNKNOWN(Request) -> {'$prim':unknown(), State};
            get_state -> {State, State};
            get_status -> {{status, self(), '$prim':unknown(), '$prim':unknown()}, State};
            {replace_state, Fun} ->
                Replaced = try Fun(State) catch _:_ -> State end,
                {Replaced, Replaced};
            _ -> {ok, State}
        end,
    gen:reply(From, Reply),
    if
        ?IS(Request, suspend) -> suspended(Next);
        true -> Next
    end.

%% Only system messages get through.
suspended(State) ->
    receive
        {system, From, Request} when ?IS(Request, resume) -> '$answer'(Request, From, State);
        {system, _, Request} when not ?UNKNOWN(Request), element(1, Request) =:= terminate ->
            exit(element(2, Request));
        {system, From, Request} when not ?UNKNOWN(Request) ->
            suspended('$answer'(if Request =:= suspend -> debug; true -> Request end, From, State))
    end.

handle_system_msg(Request, _, Parent, Mod, Debug, Misc) when ?UNKNOWN(Request) ->
    Mod:system_continue(Parent, Debug, Misc);
handle_system_msg({terminate, Reason}, _, Parent, Mod, Debug, Misc) ->
    Mod:system_terminate(Reason, Parent, Debug, Misc);
handle_system_msg(Request, From, Parent, Mod, Debug, Misc) ->
    Mod:system_continue(Parent, Debug, answer_special(Request, From, Mod, Misc)).
handle_system_msg(Request, From, Parent, Mod, Debug, Misc, _) ->
    handle_system_msg(Request, From, Parent, Mod, Debug, Misc).

answer_special(get_state, From, Mod, Misc) ->
    {ok, State} =
        case '$prim':is_exported(Mod, system_get_state, 1) of
            true -> Mod:system_get_state(Misc);
            false -> {ok, Misc}
        end,
    gen:reply(From, State),
    Misc;
answer_special({replace_state, Fun} = Request, From, Mod, Misc) ->
    case '$prim':is_exported(Mod, system_replace_state, 2) of
        true ->
            {ok, State, Next} = Mod:system_replace_state(Fun, Misc),
            gen:reply(From, State),
            Next;
        false ->
            '$answer'(Request, From, Misc)
    end;
answer_special(Request, From, _, Misc) -> '$answer'(Request, From, Misc).

debug_options(_) -> [].
handle_debug(Debug, _, _, _) -> Debug.
get_debug(_, _, Default) -> Default.
get_log(_) -> [].
print_log(_) -> ok.
