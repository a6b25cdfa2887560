-module(group_leader_is_inherited).
-export([main/0]).
main() ->
    Me = self(),
    spawn(fun() -> group_leader(Me, self()), spawn(fun() -> io:nl(), Me ! done end) end),
    receive done -> ok end.
