-module(ets_protected_write).
-export([main/0]).
main() ->
    Me = self(), T = ets:new(t, [public]),
    spawn(fun() -> ets:insert(T, {k, 1}), Me ! done end),
    receive done -> ok end.
