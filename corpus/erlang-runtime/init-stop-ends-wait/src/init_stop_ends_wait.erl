-module(init_stop_ends_wait).
-export([main/0]).
main() ->
    spawn(fun() -> io:format("OK stopping~n"), ok end),
    receive never -> ok end.
