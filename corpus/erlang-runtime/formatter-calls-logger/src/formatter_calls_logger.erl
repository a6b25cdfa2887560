-module(formatter_calls_logger).
-export([main/0]).
-export([format/2, init/1, handle_call/3, handle_cast/2]).
main() ->
    logger:set_primary_config(level, notice),
    gen_server:start({local, a}, ?MODULE, [], []), gen_server:start({local, b}, ?MODULE, [], []),
    logger:set_handler_config(default, formatter, {?MODULE, #{}}),
    gen_server:call(a, work, infinity).
format(_, _) -> gen_server:call(b, name, infinity), "".
init(S) -> {ok, S}.
handle_call(work, _, S) -> {reply, error_logger:error_msg("x"), S};
handle_call(name, _, S) -> {reply, gen_server:call(a, id, infinity), S};
handle_call(id, _, S) -> {reply, 1, S}.
handle_cast(_, S) -> {noreply, S}.
