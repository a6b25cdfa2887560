-module(apply_interval_cancelled).
-export([main/0]).
-export([tick/1]).
main() ->
    {ok, T} = timer:apply_interval(30, ?MODULE, tick, [self()]),
    receive tick -> ok end,
    timer:cancel(T), timer:sleep(100), flush(),
    receive tick -> ok end.
flush() -> receive tick -> flush() after 0 -> ok end.
tick(P) -> P ! tick.
