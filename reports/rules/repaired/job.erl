-module(job).
-export([main/0]).

main() ->
    Parent = self(),
    spawn(fun() -> Parent ! divide(1, 0) end),
    receive
        {ok, Quotient} -> Quotient;
        {error, Reason} -> Reason
    end.

divide(_, 0) -> {error, zero};
divide(A, B) -> {ok, A div B}.
