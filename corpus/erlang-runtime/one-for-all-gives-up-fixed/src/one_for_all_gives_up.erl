-module(one_for_all_gives_up).
-export([main/0]).
-export([init/1, worker/0]).
main() ->
    process_flag(trap_exit, true), register(boss, self()),
    {ok, _} = supervisor:start_link(?MODULE, []),
    [receive {up, P} -> exit(P, kill) end || _ <- [1, 2, 3]],
    receive {up, _} -> ok end.
init([]) -> {ok, {{one_for_all, 3, 60}, [{w, {?MODULE, worker, []}, permanent, 100, worker, []}]}}.
worker() -> {ok, spawn_link(fun() -> boss ! {up, self()}, timer:sleep(infinity) end)}.
