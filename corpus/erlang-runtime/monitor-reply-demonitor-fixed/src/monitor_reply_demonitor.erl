-module(monitor_reply_demonitor).
-export([main/0]).
main() ->
    P = spawn(fun() -> receive {ask, A} -> A ! answer end end),
    A = monitor(process, P, [{alias, demonitor}]),
    P ! {ask, A},
    receive answer -> ok end,
    receive {'DOWN', A, _, _, _} -> ok end.
