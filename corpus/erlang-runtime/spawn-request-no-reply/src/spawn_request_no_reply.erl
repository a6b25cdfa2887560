-module(spawn_request_no_reply).
-export([main/0]).
main() ->
    R = spawn_request(fun() -> ok end, [{reply, error_only}]),
    receive {spawn_reply, R, ok, _} -> ok end.
