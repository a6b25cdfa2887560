-module(file_write_to_process).
-export([main/0]).
main() ->
    D = spawn(fun() -> receive {io_request, F, R, _} -> {F, R} end, timer:sleep(infinity) end),
    file:write(D, <<"x">>).
