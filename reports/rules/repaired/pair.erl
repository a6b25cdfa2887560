-module(pair).
-export([main/0]).

main() ->
    Parent = self(),
    Child = spawn(fun() -> child(Parent) end),
    receive ready -> Child ! go end.

child(Parent) ->
    Parent ! ready,
    receive go -> ok end.
