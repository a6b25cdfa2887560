-module(ets_select_limit).
-export([main/0]).
main() ->
    Me = self(), T = ets:new(t, [public]), ets:insert(T, {a, 1}),
    spawn(fun() -> [_] = ets:select(T, [{{'$1', '_'}, [], ['$1']}], 1), Me ! done end),
    receive done -> ok end.
