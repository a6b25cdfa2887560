-module(init_stop_ends_wait).
-export([main/0]).
main() ->
    spawn(fun() -> io:format("OK stopping~n"), init:stop() end),
    receive never -> ok end.
