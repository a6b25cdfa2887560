%% The older interface to logging, which always succeeds. Handlers are not run.
-module(error_logger).

-export([error_msg/1, error_msg/2, error_report/1, error_report/2, warning_msg/1, warning_msg/2,
         warning_report/1, warning_report/2, info_msg/1, info_msg/2, info_report/1, info_report/2,
         format/2]).

error_msg(_) -> ok.
error_msg(_, _) -> ok.
error_report(_) -> ok.
error_report(_, _) -> ok.
warning_msg(_) -> ok.
warning_msg(_, _) -> ok.
warning_report(_) -> ok.
warning_report(_, _) -> ok.
info_msg(_) -> ok.
info_msg(_, _) -> ok.
info_report(_) -> ok.
info_report(_, _) -> ok.
format(_, _) -> ok.
