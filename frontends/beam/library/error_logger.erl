%% The older interface to logging.
-module(error_logger).

-export([error_msg/1, error_msg/2, error_report/1, error_report/2, warning_msg/1, warning_msg/2,
         warning_report/1, warning_report/2, info_msg/1, info_msg/2, info_report/1, info_report/2,
         format/2]).
-ifdef(REPORT_HANDLERS).
-export([add_report_handler/1, add_report_handler/2, delete_report_handler/1, log/2]).
-endif.

-ifdef(LOG_HOOKS).
-define(LOG(Level, Format, Args), logger:log(Level, Format, Args)).
-else.
-define(LOG(Level, Format, Args), ok).
-endif.

error_msg(Format) -> ?LOG(error, Format, []).
error_msg(Format, Args) -> ?LOG(error, Format, Args).
error_report(Report) -> ?LOG(error, #{report => Report}, #{}).
error_report(_, Report) -> ?LOG(error, #{report => Report}, #{}).
warning_msg(Format) -> ?LOG(warning, Format, []).
warning_msg(Format, Args) -> ?LOG(warning, Format, Args).
warning_report(Report) -> ?LOG(warning, #{report => Report}, #{}).
warning_report(_, Report) -> ?LOG(warning, #{report => Report}, #{}).
info_msg(Format) -> ?LOG(notice, Format, []).
info_msg(Format, Args) -> ?LOG(notice, Format, Args).
info_report(Report) -> ?LOG(notice, #{report => Report}, #{}).
info_report(_, Report) -> ?LOG(notice, #{report => Report}, #{}).
format(Format, Args) -> ?LOG(error, Format, Args).

-ifdef(REPORT_HANDLERS).
add_report_handler(Mod) -> add_report_handler(Mod, []).
add_report_handler(Mod, Args) ->
    case gen_event:start({local, error_logger}) of
        {ok, _} -> logger:add_handler(error_logger, error_logger, #{level => info});
        _ -> ok
    end,
    gen_event:add_handler(error_logger, Mod, Args).

delete_report_handler(Mod) -> gen_event:delete_handler(error_logger, Mod, []).

%% Only the tag of an event is computed.
log(#{level := Level, msg := Message}, _) ->
    Tag =
        case {Level, element(1, Message) =:= report} of
            {warning, true} -> warning_report;
            {warning, false} -> warning_msg;
            {_, true} when Level =:= notice; Level =:= info -> info_report;
            {_, false} when Level =:= notice; Level =:= info -> info_msg;
            {_, true} -> error_report;
            {_, false} -> error
        end,
    gen_event:notify(error_logger, {Tag, '$prim':unknown(), {self(), '$prim':unmodelled(), '$prim':unmodelled()}}).
-endif.
