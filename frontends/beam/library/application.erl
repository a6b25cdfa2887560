%% Applications. A master runs each one's callbacks. The controller keeps no state: all that matters
%% is that callers wait for it, and that before release 29 it waits for an application to stop.
-module(application).
-include("library_model.hrl").

-export([start/1, start/2, ensure_started/1, ensure_started/2, ensure_all_started/1,
         ensure_all_started/2, ensure_all_started/3, stop/1, '$start'/4, get_supervisor/1]).
-export([load/1, load/2, unload/1, permit/2, takeover/2, which_applications/0,
         which_applications/1, info/0, set_env/1, set_env/2, set_env/3, set_env/4, unset_env/2,
         unset_env/3, get_env/1, get_env/2, get_env/3, get_all_env/0, get_all_env/1]).

-server_loop([controller_loop/0, master_loop/4]).
-detached([controller/0]).
-atomic([controller/0]).

-callback start(term(), term()) -> term().
-callback start_phase(term(), term(), term()) -> term().
-callback prep_stop(term()) -> term().
-callback stop(term()) -> term().
-callback config_change(term(), term(), term()) -> term().

%% A master has the first name from its birth, and the second once its application has started.
-define(MASTER(Name), {'$application_master', Name}).
-define(RUNNING(Name), {'$application_running', Name}).

%% Maps {Application, Key} to {ok, Value}, or to undefined once it is unset.
-define(OVERRIDES, '$application_env').

%%% Starting and stopping

start(Name) ->
    ask({load_application, Name}, infinity),
    case ?IF_CLOSED((not ?UNKNOWN(Name) andalso is_started(Name) andalso is_library(Name)) orelse spec(Name), spec(Name)) of
        Started when ?IS(Started, true) ->
            {error, {already_started, Name}};
        {Mod, Args, _, Needs, _} ->
            case ?IF_CLOSED([Need || Need <- Needs, not is_started(Need)], []) of
                [] -> noted(Name, launch(Name, Mod, Args));
                [Missing | _] -> {error, {not_started, Missing}}
            end;
        undefined ->
            noted(Name, ok)
    end.
%% The end of a permanent application would stop the node.
start(Name, Type) ->
    ?IS(Type, temporary) orelse ?GAP,
    start(Name).

-ifdef(CLOSED).
%% Maps {spec, Name} to that of an application which was loaded from a term, and {started, Name} to true.
-define(LOADED, '$applications_loaded').

is_started(Name) when Name =:= kernel; Name =:= stdlib -> true;
is_started(Name) ->
    case '$prim':store_get(?LOADED, {started, Name}) of
        {ok, _} -> true;
        _ -> false
    end.

%% Any other knows from its master whether it runs.
is_library(Name) ->
    case spec(Name) of
        {Mod, _, _, _, _} -> ?IS(Mod, undefined);
        undefined -> true
    end.

noted(Name, Result) ->
    ?IS(Result, ok) andalso not ?UNKNOWN(Name) andalso '$prim':store_put(?LOADED, {started, Name}, true),
    Result.

forget(Name) -> '$prim':store_delete(?LOADED, {started, Name}).

define({application, Name, Properties}) ->
    Value = fun(Key, Default) -> '$options':value(Key, Properties, Default) end,
    {Mod, Args} = Value(mod, {undefined, []}),
    Spec = {Mod, Args, Value(env, []), Value(applications, []), Value(start_phases, [])},
    '$prim':store_put(?LOADED, {spec, Name}, Spec);
define(_) -> ok.

known_spec(Name) ->
    case '$prim':store_get(?LOADED, {spec, Name}) of
        {ok, Spec} -> Spec;
        _ -> '$applications':spec(Name)
    end.
-else.
noted(_, Result) -> Result.
forget(_) -> ok.
define(_) -> ok.
known_spec(Name) -> '$applications':spec(Name).
-endif.

'$start'(Name, Mod, Args, _) -> launch(Name, Mod, Args).

ensure_started(Name) ->
    case start(Name) of
        {error, {already_started, _}} -> ok;
        Result -> Result
    end.
ensure_started(Name, Type) ->
    ?IS(Type, temporary) orelse ?GAP,
    ensure_started(Name).

ensure_all_started(Names) when not ?UNKNOWN(Names), is_list(Names) -> start_each(Names, [], []);
ensure_all_started(Name) -> start_each([Name], [], []).
ensure_all_started(Names, Type) ->
    ?IS(Type, temporary) orelse ?GAP,
    ensure_all_started(Names).
ensure_all_started(Names, Type, _) -> ensure_all_started(Names, Type).

%% Each after those that it needs. Above are those that need these.
start_each(Names, _, Started) when ?UNKNOWN(Names); Names =:= [] -> {ok, Started};
start_each([Name | Names], Above, Started) ->
    case start_each(needs(Name, Above ++ Started), [Name | Above], Started) of
        {ok, Before} ->
            case start(Name) of
                ok -> start_each(Names, Above, Before ++ [Name]);
                {error, {already_started, _}} -> start_each(Names, Above, Before);
                {error, Reason} -> {error, {Name, Reason}}
            end;
        Error ->
            Error
    end.

needs(Name, Known) ->
    case spec(Name) of
        {_, _, _, Needs, _} ->
            [Need || Need <- Needs, ?IF_CLOSED(not is_started(Need), spec(Need) =/= undefined),
                     [Own || Own <- Known, ?IS(Own, Need)] =:= []];
        _ ->
            []
    end.

stop(Name) when ?RELEASE < 29 -> ask({stop_application, Name}, infinity);
stop(Name) ->
    ask({stopping_application, Name}, infinity),
    stop_master(Name).

get_supervisor(Name) ->
    case running_master(Name) of
        undefined -> undefined;
        Master -> {ok, gen:'$call'(gen, Master, '$gen_call', get_child, infinity)}
    end.

spec(Name) when ?UNKNOWN(Name) -> undefined;
spec(Name) -> known_spec(Name).

running_master(Name) when ?UNKNOWN(Name) -> undefined;
running_master(Name) -> '$prim':locate(?RUNNING(Name), undefined).

launch(_, Mod, _) when ?IS(Mod, undefined) -> ok;
launch(Name, Mod, Args) ->
    case running_master(Name) of
        undefined ->
            Serve = fun(_) -> initialize(Name, Mod, Args) end,
            case gen:'$start'(nolink, {local, ?MASTER(Name)}, [], Serve) of
                {ok, _} -> ok;
                {error, {already_started, Master}} -> await_start(Master);
                Error -> Error
            end;
        _ ->
            {error, {already_started, Name}}
    end.

%% A master answers nothing until its start callback has returned.
await_start(Master) ->
    try gen:'$call'(gen, Master, '$gen_call', get_child, infinity) of
        _ -> ok
    catch
        exit:Reason -> {error, Reason}
    end.

stop_master(Name) ->
    forget(Name),
    case running_master(Name) of
        undefined ->
            case spec(Name) of
                undefined -> ok;
                _ -> {error, {not_started, Name}}
            end;
        Master ->
            '$prim':send(Master, '$stop'),
            '$prim':join(Master, infinity),
            ok
    end.

%%% The master

initialize(Name, Mod, Args) ->
    '$prim':trap('EXIT'),
    {Top, State} =
        case Mod:start(normal, Args) of
            Result when ?UNKNOWN(Result) -> {'$prim':unknown(), []};
            {ok, Pid} -> {Pid, []};
            {ok, Pid, Initial} -> {Pid, Initial};
            Failure -> exit({Failure, {Mod, start, [normal, Args]}})
        end,
    '$prim':link(Top),
    case spec(Name) of
        {_, _, _, _, Phases} -> run_phases(Mod, Phases);
        _ -> ok
    end,
    '$prim':register(?RUNNING(Name), self()),
    proc_lib:init_ack({ok, self()}),
    master_loop(Name, Mod, Top, State).

run_phases(Mod, [{Phase, Args} | Phases]) ->
    case Mod:start_phase(Phase, normal, Args) of
        Result when ?UNKNOWN(Result); Result =:= ok -> run_phases(Mod, Phases);
        Failure -> exit({Failure, {Mod, start_phase, [Phase, normal, Args]}})
    end;
run_phases(_, _) -> ok.

master_loop(Name, Mod, Top, State) ->
    receive
        Message when ?UNKNOWN(Message) -> ok;
        {'$gen_call', From, get_child} -> gen:reply(From, Top);
        '$stop' -> shut_down(Mod, Top, State);
        {'EXIT', Pid, _} when not ?UNKNOWN(Top), ?IS(Pid, Top) -> shut_down(Mod, Top, State);
        _ -> ok
    end,
    master_loop(Name, Mod, Top, State).

shut_down(Mod, Top, State) ->
    Prepared =
        case '$prim':is_exported(Mod, prep_stop, 1) of
            true -> try Mod:prep_stop(State) catch _:_ -> State end;
            false -> State
        end,
    %% A start callback may give its own process in place of a supervisor.
    case ?UNKNOWN(Top) orelse Top =:= self() of
        true -> ok;
        false ->
            '$prim':unlink(Top),
            '$prim':signal(Top, shutdown, abnormal),
            '$prim':join(Top, infinity)
    end,
    '$prim':is_exported(Mod, stop, 1) andalso (catch Mod:stop(Prepared)),
    exit(shutdown).

%%% The controller

ask(Request, Timeout) ->
    gen:'$call'({gen_server, call}, controller(), '$gen_call', Request, Timeout).

controller() ->
    case '$prim':locate(application_controller, undefined) of
        undefined ->
            Pid = '$prim':spawn(fun controller_loop/0, false),
            '$prim':register(application_controller, Pid),
            Pid;
        Pid ->
            Pid
    end.

controller_loop() ->
    receive
        {'$gen_call', From, {stop_application, Name}} -> gen:reply(From, stop_master(Name));
        {'$gen_call', From, _} -> gen:reply(From, ok)
    end,
    controller_loop().

load(Application) ->
    define(Application),
    ask(load_application, infinity).
load(Name, _) -> load(Name).
unload(_) -> ask(unload_application, infinity).
permit(_, _) -> ?GAP, ask(permit_application, infinity).
takeover(Name, _) -> ensure_started(Name).

which_applications() -> which_applications(5000).
which_applications(Timeout) ->
    ask(which_applications, Timeout),
    ?UNMODELLED.

info() ->
    ask(info, 5000),
    '$prim':unknown().

%%% The environment

set_env(Config) -> set_env(Config, []).
set_env(Config, Options) ->
    ask(set_env, '$options':value(timeout, Options, 5000)),
    ?UNKNOWN(Config) orelse
        [override(Name, Key, {ok, Value}) || {Name, Env} <- Config, not ?UNKNOWN(Env), {Key, Value} <- Env],
    ok.
set_env(Name, Key, Value) -> set_env(Name, Key, Value, []).
set_env(Name, Key, Value, Options) ->
    ask(set_env, '$options':value(timeout, Options, 5000)),
    override(Name, Key, {ok, Value}).

unset_env(Name, Key) -> unset_env(Name, Key, []).
unset_env(Name, Key, Options) ->
    ask(unset_env, '$options':value(timeout, Options, 5000)),
    override(Name, Key, undefined).

%% An unknown key could be any other, and every later read would branch on it.
override(Name, Key, _) when ?UNKNOWN(Name); ?UNKNOWN(Key) -> ok;
override(Name, Key, Entry) -> '$prim':store_put(?OVERRIDES, {Name, Key}, Entry).

get_env(Key) -> '$prim':opaque(get_env, Key).
get_env(Name, Key) ->
    case configured(Name, Key) of
        open -> ?GAP, '$prim':opaque(get_env, Name, Key);
        Entry -> Entry
    end.
get_env(Name, Key, Default) ->
    case configured(Name, Key) of
        {ok, Value} -> Value;
        undefined -> Default;
        open -> as_shipped(Name, Key, Default)
    end.

get_all_env() -> '$prim':opaque(get_all_env).
get_all_env(Name) -> '$prim':opaque(get_all_env, Name).

configured(Name, Key) when ?UNKNOWN(Name); ?UNKNOWN(Key) -> open;
configured(Name, Key) ->
    case '$prim':store_get(?OVERRIDES, {Name, Key}) of
        {ok, Entry} -> Entry;
        _ ->
            case spec(Name) of
                {_, _, Env, _, _} when not ?UNKNOWN(Env) -> shipped(Name, Key, Env);
                _ -> open
            end
    end.

shipped(Name, Key, [{Key, Value} | _]) -> {ok, as_shipped(Name, Key, Value)};
shipped(Name, Key, [_ | Env]) -> shipped(Name, Key, Env);
shipped(_, _, []) -> open.

%% Switches are there to be flipped, and modes to be chosen. Other values keep their defaults: a pool
%% of size zero would show a fault of the configuration and not of the program.
as_shipped(_, _, Value) when ?UNKNOWN(Value) -> Value;
as_shipped(Name, Key, Value) when Value =:= true; Value =:= false ->
    '$prim':opaque(switch, Name, Key) =:= true;
as_shipped(Name, Key, undefined) -> '$prim':opaque(setting, Name, Key);
as_shipped(_, _, infinity) -> infinity;
as_shipped(_, Key, Value) -> '$prim':configured(Key, Value).
