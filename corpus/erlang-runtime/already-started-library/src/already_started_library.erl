-module(already_started_library).
-export([main/0]).
main() ->
    application:load({application, a, []}), application:start(a),
    application:start(a) =:= ok orelse receive never -> ok end.
