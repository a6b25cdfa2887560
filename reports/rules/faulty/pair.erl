-module(pair).
-export([main/0]).

main() ->
    Parent = self(),
    Child = spawn(fun() -> child(Parent) end),
    receive ready -> Child ! go end.

child(Parent) ->
    receive go -> Parent ! ready end.
