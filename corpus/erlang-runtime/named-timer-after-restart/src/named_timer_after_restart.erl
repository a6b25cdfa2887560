-module(named_timer_after_restart).
-export([main/0]).
main() ->
    Me = self(), Run = fun() -> register(w, self()), Me ! up, receive tick -> Me ! done; stop -> ok end end,
    {P, R} = spawn_monitor(Run), receive up -> ok end,
    erlang:send_after(300, P, tick), P ! stop, receive {'DOWN', R, _, _, _} -> ok end,
    spawn(Run),
    receive done -> ok end.
