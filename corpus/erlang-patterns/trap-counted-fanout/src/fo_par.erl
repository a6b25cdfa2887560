-module(fo_par).

-export([each/2]).

each(F, L) ->
    [spawn_monitor(fun() -> exit({result, F(X)}) end) || X <- L],
    collect(length(L), []).

collect(0, Acc) ->
    Acc;
collect(N, Acc) ->
    receive
        {'DOWN', _, process, _, {result, R}} -> collect(N - 1, [R | Acc]);
        {'DOWN', _, process, _, Why} -> collect(N - 1, [{error, Why} | Acc])
    end.

