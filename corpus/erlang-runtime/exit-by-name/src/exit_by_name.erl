-module(exit_by_name).
-export([main/0]).
main() ->
    Me = self(), P = spawn(timer, sleep, [infinity]), register(victim, P),
    spawn(fun() -> exit(victim, kill), Me ! done end),
    receive done -> ok end.
