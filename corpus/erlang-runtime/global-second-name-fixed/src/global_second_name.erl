-module(global_second_name).
-export([main/0]).
main() ->
    global:register_name(a, self()), global:unregister_name(a), global:register_name(b, self()),
    spawn(fun() -> global:send(b, hello) end),
    receive hello -> ok end.
