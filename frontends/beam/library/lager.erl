%% Logging with lager, for a program that has a backend of its own. Elsewhere it is harmless.
-module(lager).
-include("library_model.hrl").

-compile({no_auto_import, [error/1, error/2, error/3]}).
-export([debug/1, debug/2, debug/3, info/1, info/2, info/3, notice/1, notice/2, notice/3,
         warning/1, warning/2, warning/3, error/1, error/2, error/3, critical/1, critical/2, critical/3,
         alert/1, alert/2, alert/3, emergency/1, emergency/2, emergency/3,
         log/3, log/4]).

-shared([emit/0]).
-detached([manager/0]).
-atomic([manager/0]).

debug(_) -> emit().
debug(_, _) -> emit().
debug(_, _, _) -> emit().
info(_) -> emit().
info(_, _) -> emit().
info(_, _, _) -> emit().
notice(_) -> emit().
notice(_, _) -> emit().
notice(_, _, _) -> emit().
warning(_) -> emit().
warning(_, _) -> emit().
warning(_, _, _) -> emit().
error(_) -> emit().
error(_, _) -> emit().
error(_, _, _) -> emit().
critical(_) -> emit().
critical(_, _) -> emit().
critical(_, _, _) -> emit().
alert(_) -> emit().
alert(_, _) -> emit().
alert(_, _, _) -> emit().
emergency(_) -> emit().
emergency(_, _) -> emit().
emergency(_, _, _) -> emit().
log(_, _, _) -> emit().
log(_, _, _, _) -> emit().

emit() ->
    '$prim':assume('lager has a backlog or no async_threshold, and so waits for its backends.'),
    gen:'$call'(gen, manager(), '$gen_call', {sync_notify, {log, '$prim':unknown()}}, infinity).

manager() -> gen_event:'$hosted'(lager_event, '$lager_backends':all()).
