-module(hibernate_needs_message).
-export([main/0]).
-export([wake/1]).
main() ->
    Me = self(),
    P = spawn(fun() -> erlang:hibernate(?MODULE, wake, [Me]) end),
    P,
    receive awake -> ok end.
wake(Me) -> Me ! awake.
