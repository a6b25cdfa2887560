-module(alias_ends_with_down).
-export([main/0]).
main() ->
    P = spawn(fun() -> ok end),
    A = monitor(process, P, [{alias, demonitor}]),
    receive {'DOWN', A, _, _, _} -> ok end,
    spawn(fun() -> A ! late end),
    receive late -> ok end.
