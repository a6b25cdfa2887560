-module(hibernate_drops_catch).
-export([main/0]).
-export([wake/0]).
main() ->
    Me = self(),
    P = spawn(fun() -> try proc_lib:hibernate(?MODULE, wake, []) catch throw:bad -> Me ! failed end end),
    P ! go,
    receive failed -> ok end.
wake() -> receive go -> throw(bad) end.
