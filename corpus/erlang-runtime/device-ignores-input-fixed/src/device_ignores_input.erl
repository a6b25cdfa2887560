-module(device_ignores_input).
-export([main/0]).
main() ->
    D = spawn(fun device/0),
    io:put_chars(D, "name? "),
    io:get_line(D, "").
device() ->
    receive
        {io_request, F, R, {put_chars, _, _}} -> F ! {io_reply, R, ok};
        {io_request, F, R, _} -> F ! {io_reply, R, "x\n"}
    end,
    device().
