-module(ets_heir_missing).
-export([main/0]).
main() ->
    Me = self(),
    spawn(fun() -> ets:new(t, [{heir, none}]), Me end),
    receive {'ETS-TRANSFER', _, _, gift} -> ok end.
