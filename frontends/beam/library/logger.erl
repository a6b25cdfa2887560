%% Logging always succeeds. The filters, handlers and formatters of the program run in the process
%% that logs.
-module(logger).
-include("library_model.hrl").

-export([emergency/1, emergency/2, emergency/3, alert/1, alert/2, alert/3, critical/1, critical/2,
         critical/3, error/1, error/2, error/3, warning/1, warning/2, warning/3, notice/1,
         notice/2, notice/3, info/1, info/2, info/3, debug/1, debug/2, debug/3, log/2, log/3,
         log/4, set_process_metadata/1, update_process_metadata/1]).
-ifdef(LOG_HOOKS).
-export([add_handler/3, remove_handler/1, add_primary_filter/2, remove_primary_filter/1,
         add_handler_filter/3, remove_handler_filter/2, set_primary_config/1, set_primary_config/2,
         update_primary_config/1, set_handler_config/2, set_handler_config/3,
         update_handler_config/2, update_handler_config/3, set_module_level/2,
         set_application_level/2, unset_process_metadata/0]).
-shared([emit/2]).
-endif.

-ifdef(LOG_HOOKS).
%% In a part of a program what is logged is unknown, so that the code which computes it is not run.
-define(LOG(Level, Parts), emit(Level, ?IF_CLOSED(Parts, {'$prim':unknown()}))).
-else.
-define(LOG(Level, Parts), ok).
-endif.

emergency(A) -> ?LOG(emergency, {A}).
emergency(A, B) -> ?LOG(emergency, {A, B}).
emergency(A, B, C) -> ?LOG(emergency, {A, B, C}).
alert(A) -> ?LOG(alert, {A}).
alert(A, B) -> ?LOG(alert, {A, B}).
alert(A, B, C) -> ?LOG(alert, {A, B, C}).
critical(A) -> ?LOG(critical, {A}).
critical(A, B) -> ?LOG(critical, {A, B}).
critical(A, B, C) -> ?LOG(critical, {A, B, C}).
error(A) -> ?LOG(error, {A}).
error(A, B) -> ?LOG(error, {A, B}).
error(A, B, C) -> ?LOG(error, {A, B, C}).
warning(A) -> ?LOG(warning, {A}).
warning(A, B) -> ?LOG(warning, {A, B}).
warning(A, B, C) -> ?LOG(warning, {A, B, C}).
notice(A) -> ?LOG(notice, {A}).
notice(A, B) -> ?LOG(notice, {A, B}).
notice(A, B, C) -> ?LOG(notice, {A, B, C}).
info(A) -> ?LOG(info, {A}).
info(A, B) -> ?LOG(info, {A, B}).
info(A, B, C) -> ?LOG(info, {A, B, C}).
debug(A) -> ?LOG(debug, {A}).
debug(A, B) -> ?LOG(debug, {A, B}).
debug(A, B, C) -> ?LOG(debug, {A, B, C}).
log(Level, A) -> ?LOG(Level, {A}).
log(Level, A, B) -> ?LOG(Level, {A, B}).
log(Level, A, B, C) -> ?LOG(Level, {A, B, C}).

-ifndef(LOG_HOOKS).
set_process_metadata(_) -> ok.
update_process_metadata(_) -> ok.
-endif.

-ifdef(LOG_HOOKS).
%% Maps `handlers` to a list of {Id, Log}, and `primary` and each {handler, Id} to a configuration.
-define(STATE, '$logger').

stored(Key, Default) ->
    case '$prim':store_get(?STATE, Key) of
        {ok, Value} -> Value;
        _ -> Default
    end.

store(Key, Value) ->
    '$prim':store_put(?STATE, Key, Value),
    ok.

%% A release can set any level.
primary() -> stored(primary, #{level => ?IF_CLOSED(notice, all)}).
handlers() -> stored(handlers, [{default, fun format/2}]).
config(Id) -> stored({handler, Id}, #{id => Id, module => logger_std_h}).

setting(_, Config, Default) when ?UNKNOWN(Config) -> Default;
setting(Key, Config, Default) -> maps:get(Key, Config, Default).

%%% Events

emit(Level, Parts) ->
    Primary = primary(),
    allows(Primary, Level) andalso
        case filtered(Primary, event(Level, Parts)) of
            stop -> ok;
            Event -> [handle(Id, Log, Level, Event) || {Id, Log} <- handlers()]
        end,
    ok.

allows(Config, Level) ->
    Least = setting(level, Config, all),
    ?UNKNOWN(Least) orelse ?UNKNOWN(Level) orelse rank(Level) =< rank(Least).

rank(none) -> -1;
rank(emergency) -> 0;
rank(alert) -> 1;
rank(critical) -> 2;
rank(error) -> 3;
rank(warning) -> 4;
rank(notice) -> 5;
rank(info) -> 6;
rank(debug) -> 7;
rank(_) -> 8.

event(Level, Parts) ->
    {Message, Metadata} = message(Parts),
    Given = #{pid => self(), time => '$prim':opaque(time)},
    #{level => Level, msg => Message, meta => merged(merged(Given, process_metadata()), Metadata)}.

process_metadata() ->
    case '$prim':local_get('$logger_metadata') of
        {ok, Metadata} -> Metadata;
        error -> #{}
    end.

set_process_metadata(Metadata) ->
    '$prim':local_put('$logger_metadata', Metadata),
    ok.
update_process_metadata(Changes) -> set_process_metadata(merged(process_metadata(), Changes)).
unset_process_metadata() -> set_process_metadata(#{}).

message({First}) -> {plain(First), #{}};
message({First, Second}) when not ?UNKNOWN(Second), is_map(Second), not is_function(First) ->
    {plain(First), Second};
message({First, Second}) -> {formatted(First, Second), #{}};
message({First, Second, Metadata}) when ?UNKNOWN(Metadata) -> {formatted(First, Second), #{}};
message({First, Second, Metadata}) -> {formatted(First, Second), Metadata}.

plain(Report) when ?UNKNOWN(Report); is_map(Report); is_tuple(hd(Report)) -> {report, Report};
plain(Text) -> {string, Text}.

formatted(Fun, Args) when not ?UNKNOWN(Fun), is_function(Fun) ->
    try Fun(Args) of
        Message when not ?UNKNOWN(Message), is_tuple(Message) -> Message;
        Message -> plain(Message)
    catch
        _:_ -> {string, "failed"}
    end;
formatted(Format, Args) -> {Format, Args}.

filtered(Config, Event) ->
    filter(setting(filters, Config, []), Event, setting(filter_default, Config, log)).

filter(Filters, Event, _) when ?UNKNOWN(Filters) -> Event;
filter([], _, Default) when ?IS(Default, stop) -> stop;
filter([], Event, _) -> Event;
filter([{_, {Fun, Extra}} | Filters], Event, Default) ->
    case try Fun(Event, Extra) catch _:_ -> ignore end of
        Result when ?UNKNOWN(Result) -> filter(Filters, Event, log);
        stop -> stop;
        Changed when is_map(Changed) -> filter(Filters, Changed, log);
        _ -> filter(Filters, Event, Default)
    end.

handle(Id, Log, Level, Event) ->
    Config = config(Id),
    allows(Config, Level) andalso
        case filtered(Config, Event) of
            stop -> ok;
            Passed -> try Log(Passed, Config) catch _:_ -> forget(Id) end
        end.

%% All that OTP's own handlers do in the process that logs.
format(Event, Config) ->
    case {setting(formatter, Config, none), Event} of
        {Formatter, _} when ?UNKNOWN(Formatter) -> ok;
        {{Mod, Options}, _} when not ?UNKNOWN(Mod), Mod =/= logger_formatter ->
            catch Mod:format(Event, Options);
        {_, #{msg := {report, Report}, meta := #{report_cb := Fun}}} when not ?UNKNOWN(Fun) ->
            catch if is_function(Fun, 1) -> Fun(Report); true -> Fun(Report, #{}) end;
        _ -> ok
    end.

%%% Configuration

add_handler(Id, Mod, Given) ->
    case lists:keymember(Id, 1, handlers()) of
        true ->
            {error, {already_exist, Id}};
        false ->
            Config = merged(#{id => Id, module => Mod}, Given),
            case callback(Mod, adding_handler, [Config], {ok, Config}) of
                {ok, Accepted} ->
                    store({handler, Id}, Accepted),
                    store(handlers, [{Id, log_with(Mod)} | handlers()]);
                Failure ->
                    {error, {handler_not_added, Failure}}
            end
    end.

log_with(Mod) when ?IS(Mod, logger_std_h); ?IS(Mod, logger_disk_log_h) -> fun format/2;
log_with(Mod) -> fun(Event, Config) -> Mod:log(Event, Config) end.

%% It runs in a process of its own while the caller waits.
callback(Mod, Name, Args, Default) ->
    Exists = not ?IS(Mod, logger_std_h) andalso '$prim':is_exported(Mod, Name, length(Args)),
    case ?IS(Exists, true) of
        true ->
            Run = fun() -> proc_lib:init_ack({done, apply(Mod, Name, Args)}) end,
            case proc_lib:'$start'(Run, nolink, infinity) of
                {done, Result} when not ?UNKNOWN(Result) -> Result;
                {error, _} = Error -> Error;
                _ -> Default
            end;
        false ->
            Default
    end.

remove_handler(Id) ->
    Config = config(Id),
    callback(setting(module, Config, logger_std_h), removing_handler, [Config], ok),
    forget(Id).

forget(Id) -> store(handlers, lists:keydelete(Id, 1, handlers())).

merged(Config, Changes) when ?UNKNOWN(Changes); ?UNKNOWN(Config) -> Config;
merged(Config, Changes) -> maps:merge(Config, Changes).

set_primary_config(Config) -> store(primary, merged(#{level => notice}, Config)).
set_primary_config(Key, _) when ?UNKNOWN(Key) -> ok;
set_primary_config(Key, Value) -> update_primary_config(#{Key => Value}).
update_primary_config(Changes) -> store(primary, merged(primary(), Changes)).

add_primary_filter(Id, Filter) ->
    set_primary_config(filters, [{Id, Filter} | setting(filters, primary(), [])]).
remove_primary_filter(Id) ->
    set_primary_config(filters, lists:keydelete(Id, 1, setting(filters, primary(), []))).

set_handler_config(Id, Config) -> change(set, Id, merged(#{level => all, filters => []}, Config)).
set_handler_config(_, Key, _) when ?UNKNOWN(Key) -> ok;
set_handler_config(Id, Key, Value) -> change(set, Id, #{Key => Value}).
update_handler_config(Id, Changes) -> change(update, Id, Changes).
update_handler_config(_, Key, _) when ?UNKNOWN(Key) -> ok;
update_handler_config(Id, Key, Value) -> change(update, Id, #{Key => Value}).

change(Verb, Id, Changes) ->
    Old = config(Id),
    {Mod, New} = {setting(module, Old, logger_std_h), merged(Old, Changes)},
    Older = callback(Mod, changing_config, [Old, New], {ok, New}),
    case callback(Mod, changing_config, [Verb, Old, New], Older) of
        {ok, Accepted} -> store({handler, Id}, Accepted);
        Failure -> Failure
    end.

add_handler_filter(Handler, Id, Filter) ->
    with_filters(Handler, [{Id, Filter} | setting(filters, config(Handler), [])]).
remove_handler_filter(Handler, Id) ->
    with_filters(Handler, lists:keydelete(Id, 1, setting(filters, config(Handler), []))).

with_filters(Id, Filters) ->
    store({handler, Id}, merged(config(Id), #{filters => Filters})).

%% An event does not know its module here, so the level is set for all.
set_module_level(_, Level) ->
    ?GAP,
    allows(primary(), Level) orelse set_primary_config(level, Level),
    ok.
set_application_level(Name, Level) -> set_module_level(Name, Level).
-endif.
