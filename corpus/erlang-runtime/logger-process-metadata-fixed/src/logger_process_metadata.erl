-module(logger_process_metadata).
-export([main/0]).
-export([log/2]).
main() ->
    logger:set_primary_config(level, all), logger:remove_handler(default), logger:add_handler(h, ?MODULE, #{}),
    logger:set_process_metadata(#{to => self()}), logger:info("a"),
    receive logged -> ok end.
log(#{meta := #{to := P}}, _) -> P ! logged;
log(_, _) -> ok.
