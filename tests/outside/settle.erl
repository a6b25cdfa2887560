%% Runs main:main() again and again, each time until no process can move, and prints what became of
%% it: `hang`, `crash`, or `result` and the value.
-module(settle).
-export([run/0]).

-spec run() -> no_return().
run() ->
    ok = logger:set_primary_config(level, none),
    lists:foreach(fun(_) -> io:format("~s~n", [once()]) end, lists:seq(1, 20)),
    halt().

-spec once() -> iodata().
once() ->
    {Before, Self} = {processes(), self()},
    Main = spawn(fun() -> Self ! {result, main:main()} end),
    Left = settled(Before, [], 0),
    IsStuck = lists:any(fun(Pid) -> Pid =:= Main orelse is_in_call(Pid) end, Left),
    lists:foreach(fun kill/1, Left),
    receive
        {result, _} when IsStuck -> "hang";
        {result, Value} -> io_lib:format("result ~w", [Value])
    after 0 ->
        case IsStuck of
            true -> "hang";
            false -> "crash"
        end
    end.

%% No process has a timer, so all are at rest once several looks in a row show the same waits.
%% Reductions cannot tell, since a look costs its object some.
-spec settled([pid()], [term()], non_neg_integer()) -> [pid()].
settled(_, Last, 3) ->
    [Pid || {Pid, _} <- Last];
settled(Before, Last, Looks) ->
    timer:sleep(1),
    Now = [{Pid, process_info(Pid, [status, current_function, message_queue_len])} || Pid <- processes() -- Before],
    case Now =:= Last andalso lists:all(fun({_, Info}) -> is_at_rest(Info) end, Now) of
        true -> settled(Before, Now, Looks + 1);
        false -> settled(Before, Now, 0)
    end.

-spec is_at_rest([{atom(), term()}] | undefined) -> boolean().
is_at_rest([{status, waiting}, {current_function, {Module, _, _}}, _]) -> Module =/= code_server;
is_at_rest(_) -> false.

-spec is_in_call(pid()) -> boolean().
is_in_call(Pid) ->
    case process_info(Pid, current_function) of
        {current_function, {Module, _, _}} -> lists:member(Module, [gen, proc_lib]);
        _ -> false
    end.

-spec kill(pid()) -> ok.
kill(Pid) ->
    Monitor = monitor(process, Pid),
    exit(Pid, kill),
    receive
        {'DOWN', Monitor, _, _, _} -> ok
    end.
