-module(format_arguments_mismatch).
-export([main/0]).
main() ->
    Me = self(),
    spawn(fun() -> io:format("~p and ~p~n", [Me]), Me ! done end),
    receive done -> ok end.
