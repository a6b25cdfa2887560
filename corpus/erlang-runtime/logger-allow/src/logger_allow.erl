-module(logger_allow).
-export([main/0]).
-export([log/2]).
main() ->
    logger:set_primary_config(level, all), logger:remove_handler(default),
    logger:add_handler(h, ?MODULE, #{level => error, config => #{to => self()}}),
    logger:log(info, "a ~p", [1], #{x => 1}),
    receive {info, #{x := 1}} -> ok end.
log(#{level := L, meta := M}, #{config := #{to := P}}) -> P ! {L, M}.
