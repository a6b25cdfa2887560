-module(report_handler_gets_nothing).
-export([main/0]).
-export([init/1, handle_event/2, handle_call/2]).
main() ->
    logger:set_primary_config(level, error), logger:remove_handler(default),
    error_logger:add_report_handler(?MODULE, self()),
    error_logger:warning_msg("x"),
    receive seen -> ok end.
init(P) -> {ok, P}.
handle_event(_, P) -> P ! seen, {ok, P}.
handle_call(_, P) -> {ok, ok, P}.
