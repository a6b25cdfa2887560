-module(group_leader_is_inherited).
-export([main/0]).
main() ->
    Me = self(),
    spawn(fun() -> ok, spawn(fun() -> io:nl(), Me ! done end) end),
    receive done -> ok end.
