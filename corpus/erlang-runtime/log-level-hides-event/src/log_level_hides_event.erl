-module(log_level_hides_event).
-export([main/0]).
-export([log/2]).
main() ->
    logger:set_primary_config(level, notice), logger:remove_handler(default),
    logger:add_handler(h, ?MODULE, #{config => self()}),
    logger:info("x"),
    receive logged -> ok end.
log(_, #{config := Pid}) -> Pid ! logged.
