-module(shutdown_cuts_terminate).
-export([main/0]).
-export([init/1, handle_call/3, handle_cast/2, terminate/2]).
main() ->
    register(boss, self()),
    {ok, Sup} = supervisor:start_link(?MODULE, sup),
    supervisor:terminate_child(Sup, kid),
    receive saved -> ok end.
init(sup) -> {ok, {#{}, [#{id => kid, shutdown => 1000, start => {gen_server, start_link, [?MODULE, kid, []]}}]}};
init(kid) -> process_flag(trap_exit, true), {ok, []}.
handle_call(_, _, S) -> {reply, ok, S}.
handle_cast(_, S) -> {noreply, S}.
terminate(_, _) -> timer:sleep(300), boss ! saved.
