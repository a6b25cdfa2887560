%% Adds the task `rebar3 deadlock_scan`, which runs the installed command on the project.
-module(rebar3_deadlock_scan).
-export([init/1, do/1, format_error/1]).

-type state() :: tuple().
-type reason() :: findings | {status, pos_integer()} | {missing, string()} | {configuration, term()}.

-spec init(state()) -> {ok, state()}.
init(State) ->
    Provider = providers:create([
        {name, deadlock_scan},
        {module, ?MODULE},
        {bare, true},
        {deps, []},
        {opts, []},
        {example, "rebar3 deadlock_scan -- --fail-on error"},
        {short_desc, "Find deadlocks with deadlock-scan."},
        {desc, "Runs deadlock-scan in the project's root. It gets the arguments in "
               "{deadlock_scan, [{args, [...]}]} of rebar.config, and then those after --."}
    ]),
    {ok, rebar_state:add_provider(State, Provider)}.

-spec do(state()) -> {ok, state()}.
do(State) ->
    Options = rebar_state:get(State, deadlock_scan, []),
    Outcome =
        case is_valid(Options) of
            true -> scan(Options, State);
            false -> {error, {configuration, Options}}
        end,
    case Outcome of
        ok -> {ok, State};
        %% As a hook, an error that is returned would be shown as a task that was not found.
        {error, Reason} -> throw({error, {?MODULE, Reason}})
    end.

-spec format_error(reason()) -> unicode:chardata().
format_error(findings) ->
    "deadlock-scan has findings";
format_error({status, Status}) ->
    io_lib:format("deadlock-scan could not run (exit status ~b)", [Status]);
format_error({missing, Command}) ->
    io_lib:format("cannot find ~ts: install it, or set {deadlock_scan, [{command, Path}]}", [Command]);
format_error({configuration, Options}) ->
    io_lib:format("deadlock_scan takes [{command, String}, {args, [String]}], not ~tp", [Options]).

-spec is_valid(term()) -> boolean().
is_valid([]) ->
    true;
is_valid([{command, Command} | Rest]) ->
    io_lib:char_list(Command) andalso is_valid(Rest);
is_valid([{args, Args} | Rest]) when length(Args) >= 0 ->
    lists:all(fun io_lib:char_list/1, Args) andalso is_valid(Rest);
is_valid(_) ->
    false.

-spec scan([{atom(), term()}], state()) -> ok | {error, reason()}.
scan(Options, State) ->
    Command = proplists:get_value(command, Options, "deadlock-scan"),
    Args = proplists:get_value(args, Options, []) ++ passed_on(rebar_state:command_args(State))
        ++ ["--rebar-profile=" ++ atom_to_list(Name) || Name <- rebar_state:current_profiles(State), Name =/= default],
    case os:find_executable(Command) of
        false -> {error, {missing, Command}};
        Path -> run(filename:absname(Path), Args, rebar_dir:root_dir(State))
    end.

%% As a hook, the task sees the arguments of another one.
-spec passed_on([string()]) -> [string()].
passed_on(["--" | Args]) -> Args;
passed_on(_) -> [].

-spec run(file:filename_all(), [string()], file:filename()) -> ok | {error, reason()}.
run(Path, Args, Folder) ->
    %% With nouse_stdio the command writes to our own streams, and so can tell a terminal.
    Port = open_port({spawn_executable, Path}, [{args, Args}, {cd, Folder}, exit_status, nouse_stdio]),
    receive
        {Port, {exit_status, 0}} -> ok;
        {Port, {exit_status, 1}} -> {error, findings};
        {Port, {exit_status, Status}} -> {error, {status, Status}}
    end.
