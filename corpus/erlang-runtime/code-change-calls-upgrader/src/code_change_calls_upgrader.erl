-module(code_change_calls_upgrader).
-export([main/0]).
-export([init/1, handle_call/3, handle_cast/2, code_change/3]).
main() ->
    gen_server:start({local, box}, ?MODULE, [], []), gen_server:start({local, admin}, ?MODULE, [], []),
    gen_server:call(admin, upgrade, infinity).
init(S) -> {ok, S}.
handle_call(upgrade, _, S) ->
    sys:suspend(box), sys:change_code(box, ?MODULE, old, x, infinity), {reply, sys:resume(box), S};
handle_call(version, _, S) -> {reply, 2, S}.
handle_cast(_, S) -> {noreply, S}.
code_change(_, _, _) -> {ok, gen_server:call(admin, version, infinity)}.
