-module(interval_dies_with_starter).
-export([main/0]).
-export([tick/1]).
main() ->
    Me = self(), Set = fun() -> timer:apply_interval(200, ?MODULE, tick, [Me]) end,
    spawn(Set),
    receive tick -> ok end.
tick(P) -> P ! tick.
