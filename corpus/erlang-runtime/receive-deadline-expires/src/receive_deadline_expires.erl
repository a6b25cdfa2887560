-module(receive_deadline_expires).
-export([main/0]).
main() ->
    Me = self(), P = spawn(fun() -> receive go -> Me ! done after 20 -> exit(timeout) end end),
    timer:sleep(200), P ! go,
    receive done -> ok end.
