-module(bad_child_spec).
-export([main/0]).
-export([init/1, worker/0]).
main() ->
    process_flag(trap_exit, true), register(boss, self()),
    supervisor:start_link(?MODULE, []),
    receive up -> ok end.
init([]) -> {ok, {#{}, [#{id => Id, start => {?MODULE, worker, []}} || Id <- [a, a]]}}.
worker() -> boss ! up, ignore.
