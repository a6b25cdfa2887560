%%% The rest is the same in every such test.

%% In milliseconds. A wait that lasts so long counts as stuck.
-ifndef(PATIENCE).
-define(PATIENCE, 3000).
-endif.
%% All is well once nobody has waited for so long.
-define(CALM, 300).
%% The longest that a turn may take, or wait for a timer.
-define(TURN, 1000).

schedule_test_() ->
    {timeout, 120 + ?PATIENCE / 10, fun() -> judge([], [alone | applications()]) end}.

%% The code may need the rest of its application, so that is the second attempt.
judge(Attempts, [Setting | Settings]) ->
    {Driver, Monitor} = spawn_monitor(fun() -> exit({outcome, attempt(Setting)}) end),
    receive
        {'DOWN', Monitor, _, Driver, {outcome, {deadlock, _} = Deadlock}} -> erlang:error(Deadlock);
        {'DOWN', Monitor, _, Driver, {outcome, Outcome}} -> judge([Outcome | Attempts], Settings);
        {'DOWN', Monitor, _, Driver, Reason} -> erlang:error({cannot_force, Reason})
    end;
judge(Attempts, []) ->
    case {lists:keymember(ended, 1, Attempts), lists:all(fun is_unchanged/1, folders())} of
        {false, _} -> erlang:error({cannot_force, lists:reverse([Why || {_, Why} <- Attempts])});
        {true, true} -> erlang:error({not_reproduced, source_is_unchanged, Attempts});
        {true, false} -> ok
    end.

applications() ->
    Beams = [Beam || {Module, _, _} <- folders(), Beam <- [code:which(Module)], is_list(Beam)],
    Files = [File || Beam <- Beams, File <- filelib:wildcard("*.app", filename:dirname(Beam))],
    [{application, list_to_atom(filename:rootname(File))} || File <- lists:usort(Files)].

is_unchanged({Module, Path, Checksum}) ->
    Source = proplists:get_value(source, Module:module_info(compile), ""),
    Folder = case filelib:is_regular(Source) of true -> filename:dirname(Source); false -> Path end,
    filelib:is_dir(Folder) orelse erlang:error({cannot_find_source, Path}),
    Files = [filename:join(Own, File)
             || {Own, Pattern} <- [{Folder, "*.{erl,hrl}"}, {Folder ++ "/../include", "*.hrl"}],
                File <- filelib:wildcard(Pattern, Own)],
    lists:sum([checksum(file:read_file(File)) || File <- Files]) =:= Checksum.

checksum({ok, <<"%% Written by deadlock-scan reproduce.", _/binary>>}) -> 0;
checksum({ok, Text}) -> erlang:crc32([Byte || <<Byte>> <= Text, Byte > 32, Byte < 127]);
checksum(_) -> 0.

%% With one scheduler and the highest priority, the driver hears of a new process before that runs.
attempt(Setting) ->
    process_flag(priority, max),
    erlang:system_flag(multi_scheduling, block_normal),
    erlang:trace_pattern({gen, call, 4}, [{'_', [], [{exception_trace}]}], [local]),
    erlang:trace(new_processes, true, [procs, call, 'receive']),
    put(free, []),
    try
        prepare(Setting),
        lists:foreach(fun take/1, schedule()),
        set_free(all),
        watch(#{}, clock(), clock())
    catch
        throw:Outcome -> Outcome
    after
        erlang:trace(all, false, [procs, call, 'receive']),
        erlang:trace_pattern({gen, call, 4}, false, [local]),
        Monitors = [monitor(process, Pid) || Pid <- started()],
        [exit(Pid, kill) || Pid <- started()],
        [receive {'DOWN', Monitor, _, _, _} -> ok end || Monitor <- Monitors]
    end.

prepare(alone) ->
    [application:load(Name) || {application, Name} <- applications()];
prepare({application, Name}) ->
    take({start, {application, Name}, fun() -> application:ensure_all_started(Name) end}),
    take({returned, {application, Name}}).

%%% Turns

take({Kind, Role, Call}) when Kind =:= start; Kind =:= call ->
    is_alive(Role) orelse assign(Role, start(fun caller/0)),
    put({calling, find(Role)}, {Kind, Role}),
    find(Role) ! {?MODULE, self(), roles(), Call},
    take({run, Role});
take({returned, Role}) ->
    HasReturned = fun() -> get({calling, find(Role)}) =:= undefined end,
    HasReturned() orelse begin
        set_free(all),
        await(HasReturned, ?PATIENCE),
        await(fun is_quiet/0, ?TURN),
        set_free([])
    end;
take({run, Role}) ->
    set_free([Role]),
    await(fun is_quiet/0, ?TURN),
    set_free([]);
take({expire, Role}) ->
    Pid = find(Role),
    erase({expired, Pid}),
    %% To stretch a sleep would make any timeout expire, however generous.
    set_free([Role | [Other || {Other, Own} <- maps:to_list(roles()),
                               info(Own, current_function) =:= {timer, sleep, 1}]]),
    await(fun() -> get({expired, Pid}) =:= true orelse not is_alive(Role) end, ?TURN)
        orelse not is_at({gen_server, loop}, Pid)
        orelse (Pid ! timeout),
    take({run, Role});
take({timer, Role}) ->
    await(fun() -> info(find(Role), message_queue_len) =/= 0 end, ?TURN);
take({timer, Role, Message}) ->
    take({timer, Role}) orelse take({send, Role, Message});
take({send, Role, Message}) ->
    deliver(Role, fun() -> pid(Role) ! Message() end);
take({request, Role, Request}) ->
    deliver(Role, fun() -> gen:call(pid(Role), '$gen_call', Request(), infinity) end).

deliver(Role, Call) ->
    take({call, {sender, Role, make_ref()}, Call}).

caller() ->
    receive {?MODULE, Driver, Roles, Call} ->
        put({?MODULE, roles}, Roles),
        Result = try {returned, Call()} catch Class:Reason:Stack -> {Class, Reason, Stack} end,
        Driver ! {result, self(), Result},
        caller()
    end.

pid(Role) ->
    case get({?MODULE, roles}) of
        #{Role := Pid} -> Pid;
        _ -> exit({noproc, Role})
    end.

bystander() ->
    spawn(timer, sleep, [infinity]).

start_application(Name, Module) ->
    application:load(Name) =:= ok orelse application:load({application, Name, [{mod, {Module, []}}]}),
    application:ensure_all_started(Name).

start(Fun) ->
    Pid = spawn(Fun),
    put({started, Pid}, true),
    Pid.

started() -> [Pid || {{started, Pid}, true} <- get()].

%%% Roles

roles() -> maps:from_list([{Role, Pid} || {{role, Role}, Pid} <- get()]).

find(Role) -> get({role, Role}).

is_alive(Role) -> info(find(Role), status) =/= undefined.

info(Pid, Item) ->
    case is_pid(Pid) andalso process_info(Pid, Item) of
        {Item, Value} -> Value;
        _ -> undefined
    end.

assign(Role, Pid) ->
    [erase({role, Other}) || {Other, Same} <- maps:to_list(roles()), Same =:= Pid],
    put({role, Role}, Pid),
    set_free(get(free)).

with_sign(Sign) -> [Role || {Role, Signs} <- cast(), lists:member(Sign, Signs)].

%% Lets these roles run, or all.
set_free(Free) ->
    put(free, Free),
    Wanted = [Pid || {Role, Pid} <- maps:to_list(roles()), Free =/= all, not lists:member(Role, Free)],
    Held = [Pid || {{held, Pid}, true} <- get()],
    [hold(Pid, true, fun erlang:suspend_process/1) || Pid <- Wanted -- Held],
    [hold(Pid, false, fun erlang:resume_process/1) || Pid <- Held -- Wanted],
    ok.

%% The process may have ended.
hold(Pid, IsHeld, Change) ->
    put({held, Pid}, IsHeld),
    try Change(Pid) catch error:_ -> false end.

%%% What the processes do

clock() -> erlang:monotonic_time(millisecond).

%% Whether it has come true in time.
await(Holds, Time) -> await_until(Holds, clock() + Time).

await_until(Holds, Deadline) ->
    listen(1),
    Holds() orelse (clock() < Deadline andalso await_until(Holds, Deadline)).

is_quiet() ->
    Active = [Pid || Pid <- processes(), Pid =/= self(),
                     not lists:member(info(Pid, status), [waiting, suspended, undefined])],
    Active =:= [] andalso info(self(), message_queue_len) =:= 0.

listen(Time) -> listen_until(clock() + Time + 1).

listen_until(Deadline) ->
    case Deadline - clock() of
        Left when Left > 0 -> receive Event -> hear(Event), listen_until(Deadline) after Left -> ok end;
        _ -> ok
    end.

hear({trace, Pid, spawned, Parent, _}) ->
    IsOurs = get({started, Parent}) =:= true orelse Parent =:= whereis(application_controller),
    IsOurs andalso put({started, Pid}, true),
    Number = case get({children, Parent}) of undefined -> 1; Elders -> Elders + 1 end,
    put({children, Parent}, Number),
    [assign(Role, Pid) || {Own, Same} <- maps:to_list(roles()), Same =:= Parent,
                          Role <- with_sign({child, Own, Number}), not is_alive(Role)];
hear({trace, Pid, register, Name}) ->
    Roles = with_sign({named, Name}),
    IsKnown = lists:any(fun(Role) -> find(Role) =:= Pid end, Roles),
    case [Role || not IsKnown, Role <- Roles, find(Role) =:= undefined orelse is_alive(Role)] of
        [Role | _] -> assign(Role, Pid);
        [] -> ok
    end;
hear({trace, Pid, exception_from, {gen, call, 4}, {exit, calling_self}}) ->
    fail(calling_self, Pid);
hear({trace, Pid, exception_from, {gen, call, 4}, {exit, timeout}}) ->
    lists:member({deadline, request}, waits()) andalso fail(timeout, Pid);
hear({trace, Pid, 'receive', timeout}) ->
    put({expired, Pid}, true),
    get({at_deadline, Pid}) =:= true andalso fail(timeout, Pid);
hear({trace, Pid, exit, {calling_self, _}}) ->
    fail(calling_self, Pid);
hear({trace, Pid, exit, Reason}) ->
    is_starting(erase({calling, Pid}))
        andalso throw({cannot_force, {name(Pid), Reason}}),
    Reason =:= normal orelse put({crash, Pid}, Reason);
hear({result, Pid, Result}) ->
    is_mistake(is_starting(erase({calling, Pid})), Result) andalso throw({cannot_force, {name(Pid), Result}}),
    element(1, Result) =:= returned orelse put({crash, Pid}, Result);
hear(_) ->
    ok.

fail(Reason, Pid) ->
    get({started, Pid}) =:= true andalso throw({deadlock, [{Reason, name(Pid)}]}).

%% Whether the schedule needs this call to start something.
is_starting({start, Role}) -> is_tuple(Role) orelse lists:member({returned, Role}, schedule());
is_starting(_) -> false.

is_mistake(true, {returned, {error, {already_started, _}}}) -> false;
is_mistake(true, {_, _, _}) -> true;
is_mistake(true, {returned, {error, _}}) -> true;
is_mistake(_, {error, Reason, _}) -> Reason =:= undef orelse Reason =:= function_clause;
is_mistake(_, {exit, {noproc, _}, _}) -> get(free) =/= all;
is_mistake(_, _) -> false.

%%% The verdict

%% Since has, for each process that waits, when it began to.
watch(Since, Start, LastWait) ->
    listen(10),
    Now = clock(),
    Waiting = maps:from_list([{Pid, maps:get(Pid, Since, Now)} || Pid <- started(), is_waiting(Pid)]),
    [put({at_deadline, Pid}, maps:is_key(Pid, Since) andalso is_at(deadline, Pid)) || Pid <- started()],
    case [describe(Pid) || {Pid, Time} <- maps:to_list(Waiting), Now - Time >= ?PATIENCE] of
        [_ | _] = Stuck -> {deadlock, Stuck};
        [] when map_size(Waiting) > 0, Now - Start < 3 * ?PATIENCE -> watch(Waiting, Start, Now);
        [] when map_size(Waiting) =:= 0, Now - LastWait < ?CALM -> watch(Waiting, Start, LastWait);
        [] -> {ended, [{crashed, name(Pid), Reason} || {{crash, Pid}, Reason} <- get()]}
    end.

is_waiting(Pid) ->
    case info(Pid, current_function) of
        undefined -> is_process_alive(Pid) andalso get({calling, Pid}) =/= undefined;
        {Module, Function, _} ->
            is_request(Module, Function) orelse is_at(receives, Pid) orelse is_at(deadline, Pid)
                orelse lists:any(fun(Wait) -> is_in(Wait, Pid, Module, Function) end, waits())
    end.

is_in({in_call, Role}, Pid, _, _) ->
    find(Role) =:= Pid andalso get({calling, Pid}) =/= undefined;
is_in({serving, Role}, Pid, Module, Function) ->
    Idle = [{gen_server, loop}, {gen_server, loop_hibernate}, {gen_statem, loop_receive},
            {gen_event, fetch_msg}, {gen_fsm, loop}, {erlang, hibernate}],
    find(Role) =:= Pid andalso not lists:member({Module, Function}, Idle);
is_in({in_library, Role}, Pid, Module, Function) ->
    is_in({serving, Role}, Pid, Module, Function)
        andalso (code:is_sticky(Module) orelse lists:member(Module, erlang:pre_loaded()));
is_in(_, _, _, _) ->
    false.

is_request(gen, Function) -> lists:member(Function, [do_call, wait_response, receive_response]);
is_request(proc_lib, Function) -> Function =:= stop orelse lists:prefix("sync_start", atom_to_list(Function));
is_request(_, _) -> false.

%% A fun or a comprehension has a name that starts with that of the function around it.
is_at({Module, Name}, Pid) ->
    case info(Pid, current_function) of
        {Module, Name, _} -> true;
        {Module, Function, _} -> lists:prefix("-" ++ atom_to_list(Name) ++ "/", atom_to_list(Function));
        _ -> false
    end;
is_at(Kind, Pid) ->
    lists:any(fun(Place) -> is_at(Place, Pid) end, [{M, F} || {Own, M, F} <- waits(), Own =:= Kind]).

name(Pid) ->
    hd([Role || {Role, Same} <- maps:to_list(roles()), Same =:= Pid] ++ [Pid]).

describe(Pid) ->
    Frames = case info(Pid, current_stacktrace) of undefined -> []; Stack -> Stack end,
    {name(Pid), [{Module, Function, proplists:get_value(line, Place)}
                 || {Module, Function, _, Place} <- Frames, Module =/= ?MODULE]}.
