%% Logger, on the logger of OTP. If a backend is scanned, a call that logs waits for it.
-module('Elixir.Logger').
-include("library_model.hrl").

-export([debug/1, debug/2, info/1, info/2, notice/1, notice/2, warn/1, warn/2, warning/1, warning/2,
         error/1, error/2, critical/1, critical/2, alert/1, alert/2, emergency/1, emergency/2,
         bare_log/2, bare_log/3, log/3, log/2]).

-ifdef(LOG_BACKENDS).
-shared([tell_backends/0]).
-detached([manager/0]).
-atomic([manager/0]).
-endif.

debug(Message) -> log(debug, Message).
debug(Message, _) -> log(debug, Message).
info(Message) -> log(info, Message).
info(Message, _) -> log(info, Message).
notice(Message) -> log(notice, Message).
notice(Message, _) -> log(notice, Message).
warn(Message) -> log(warning, Message).
warn(Message, _) -> log(warning, Message).
warning(Message) -> log(warning, Message).
warning(Message, _) -> log(warning, Message).
error(Message) -> log(error, Message).
error(Message, _) -> log(error, Message).
critical(Message) -> log(critical, Message).
critical(Message, _) -> log(critical, Message).
alert(Message) -> log(alert, Message).
alert(Message, _) -> log(alert, Message).
emergency(Message) -> log(emergency, Message).
emergency(Message, _) -> log(emergency, Message).
bare_log(Level, Message) -> log(Level, Message).
bare_log(Level, Message, _) -> log(Level, Message).

log(Level, Message, _) -> log(Level, Message).
log(Level, Message) ->
    logger:log(Level, Message),
    tell_backends().

%%% Internal

-ifdef(LOG_BACKENDS).
tell_backends() ->
    '$prim':assume('Logger has a backlog, and so waits for its backends.'),
    Event = {'$prim':unknown(), '$prim':unknown(), {?MODULE, '$prim':unknown(), '$prim':unknown(), '$prim':unknown()}},
    gen:'$call'(gen, manager(), '$gen_call', {sync_notify, Event}, infinity).

manager() -> gen_event:'$hosted'(?MODULE, '$logger_backends':all()).
-else.
tell_backends() -> ok.
-endif.
