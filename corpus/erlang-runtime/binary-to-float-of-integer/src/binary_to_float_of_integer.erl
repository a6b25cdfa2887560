-module(binary_to_float_of_integer).
-export([main/0]).
main() ->
    Me = self(),
    spawn(fun() -> Me ! {n, binary_to_float(<<"1">>)} end),
    receive {n, N} -> N end.
