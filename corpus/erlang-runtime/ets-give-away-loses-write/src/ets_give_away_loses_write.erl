-module(ets_give_away_loses_write).
-export([main/0]).
main() ->
    Me = self(),
    spawn(fun() -> T = ets:new(t, []), ets:give_away(T, Me, x), ets:insert(T, {a}), Me ! done end),
    receive done -> ok end.
