-module(mnesia_outside_transaction).
-export([main/0]).
main() ->
    Me = self(), mnesia:start(), mnesia:create_table(t, []),
    spawn(fun() -> mnesia:dirty_write({t, 1, 2}), Me ! done end),
    receive done -> ok end.
