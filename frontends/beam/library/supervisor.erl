%% Supervisors, with the extensions of their common clones. Children are kept newest first.
-module(supervisor).
-include("library_model.hrl").

-export([start_link/2, start_link/3, stop/1, stop/3, start_child/2, terminate_child/2,
         restart_child/2, delete_child/2, which_children/1, which_child/2, find_child/2,
         count_children/1, get_childspec/2, check_childspecs/1, check_childspecs/2]).
-export(['$resume'/5]).
-ifdef(ELIXIR).
-export(['$start_dynamic'/2, '$adopt'/3]).
-endif.

-server_loop([loop/5]).
-resumes(['$resume'/5]).

-callback init(term()) -> term().
-callback post_init(term()) -> term().

-record(child, {id, pid, start, restart, shutdown, type, modules, significant = false}).

%% The template is the one spec of a simple_one_for_one supervisor.
-record(policy, {strategy, auto_shutdown, template}).

-ifdef(ELIXIR).
-define(FULL(Spec), 'Elixir.Supervisor':'$spec'(Spec)).
-else.
-define(FULL(Spec), Spec).
-endif.

%%% Clients

start_link(Mod, Args) -> start_link(anonymous, Mod, Args).
start_link(Name, Mod, Args) ->
    gen:'$start'(link, Name, [], fun(Parent) -> initialize(Parent, Name, Mod, Args) end).

stop(Sup) -> gen:stop(Sup, normal, infinity).
stop(Sup, Reason, Timeout) -> gen:stop(Sup, Reason, Timeout).

start_child(Sup, Spec) -> call(Sup, {start_child, Spec}).
terminate_child(Sup, Id) -> call(Sup, {terminate_child, Id}).
restart_child(Sup, Id) -> call(Sup, {restart_child, Id}).
delete_child(Sup, Id) -> call(Sup, {delete_child, Id}).
which_children(Sup) -> call(Sup, which_children).
which_child(Sup, Id) -> call(Sup, {which_child, Id}).
count_children(Sup) -> call(Sup, count_children).
get_childspec(Sup, Id) -> call(Sup, {get_childspec, Id}).

find_child(Sup, Id) -> [Pid || {Found, Pid, _, _} <- call(Sup, which_children), Found =:= Id].

-ifdef(ELIXIR).
%% The start function lies at the surface of the request, where value flow keeps it.
'$start_dynamic'(Sup, Spec) ->
    #child{start = Start, restart = Restart, shutdown = Shutdown, type = Type} = read_spec(Spec),
    call(Sup, {start_dynamic, Start, Restart, Shutdown, Type}).
'$adopt'(Sup, Pid, Shutdown) -> call(Sup, {adopt, Pid, Shutdown}).
-endif.

check_childspecs(_) -> ok.
check_childspecs(_, _) -> ok.

call(Sup, Request) -> gen:'$call'({gen_server, call}, Sup, '$gen_call', Request, infinity).

%%% Starting

initialize(Parent, Name, Mod, Args) ->
    '$prim':trap('EXIT'),
    {Policy, Restarts, Children} =
        case try Mod:init(Args) catch throw:Thrown -> Thrown end of
            Result when ?IS(Result, post_init) ->
                proc_lib:init_ack({ok, self()}),
                set_up(Name, Mod:post_init(Args));
            Result ->
                Ready = set_up(Name, Result),
                proc_lib:init_ack({ok, self()}),
                Ready
        end,
    loop(Parent, Mod, Policy, Restarts, Children).

set_up(Name, Result) when ?UNKNOWN(Result) -> set_up(Name, {ok, {#{}, []}});
set_up(Name, {ok, {Flags, Specs}}) ->
    {Strategy, Intensity, AutoShutdown} = read_flags(Flags),
    ?IF_CLOSED((is_valid(Strategy, Specs) orelse gen:'$fail'(Name, {start_spec, Specs})), ok),
    Restarts = ?IF_CLOSED(known(Intensity, 1), if ?IS(Intensity, 0) -> forbidden; true -> unused end),
    Policy = #policy{strategy = Strategy, auto_shutdown = AutoShutdown},
    case ?IS(Strategy, simple_one_for_one) orelse ?IS(Strategy, simple_one_for_one_terminate) of
        true -> {Policy#policy{strategy = simple, template = read_spec(?FULL(hd(Specs)))}, Restarts, []};
        false -> {Policy, Restarts, start_in_order(Name, Specs, [])}
    end;
set_up(Name, Result) -> gen:'$refuse'(Name, Result).

start_in_order(_, Specs, Children) when ?UNKNOWN(Specs) -> Children;
start_in_order(_, [], Children) -> Children;
start_in_order(Name, [Spec | Specs], Children) ->
    Child = read_spec(?FULL(Spec)),
    case run_start(Child#child.start) of
        {error, Reason} ->
            stop_in_order(Children),
            gen:'$fail'(Name, {shutdown, {failed_to_start_child, Child#child.id, Reason}});
        Started ->
            start_in_order(Name, Specs, add(Child, element(2, Started), Children))
    end.

run_start(Start) when ?UNKNOWN(Start) -> {ok, '$prim':unknown_process()};
run_start({M, F, Args}) ->
    case catch apply(M, F, Args) of
        Result when ?UNKNOWN(Result) -> {ok, '$prim':unknown_process()};
        {ok, _} = Started -> Started;
        {ok, _, _} = Started -> Started;
        ignore -> {ok, undefined};
        {error, _} = Error -> Error;
        Other -> {error, Other}
    end.

add(#child{restart = temporary}, Pid, Children) when ?IS(Pid, undefined) -> Children;
%% A temporary child never starts again, so its arguments need not stay alive.
add(#child{restart = temporary} = Child, Pid, Children) ->
    [Child#child{pid = Pid, start = undefined} | Children];
add(Child, Pid, Children) -> [Child#child{pid = Pid} | Children].

%%% Flags and child specs

read_flags(Flags) when ?UNKNOWN(Flags) -> {one_for_one, 1, never};
read_flags({Strategy, Intensity, _}) -> {known(Strategy, one_for_one), Intensity, never};
read_flags(Flags) ->
    {known(maps:get(strategy, Flags, one_for_one), one_for_one),
     maps:get(intensity, Flags, 1),
     known(maps:get(auto_shutdown, Flags, never), never)}.

read_spec(Spec) when ?UNKNOWN(Spec) ->
    read_spec({'$prim':opaque(id, Spec), Spec, temporary, 5000, worker, []});
read_spec({Id, Start, Restart, Shutdown, Type, Modules}) ->
    #child{id = Id, start = Start, restart = read_restart(Restart), shutdown = Shutdown,
           type = Type, modules = Modules};
read_spec(#{id := Id, start := Start} = Spec) ->
    Type = maps:get(type, Spec, worker),
    Patience = if ?IS(Type, supervisor) -> infinity; true -> 5000 end,
    #child{id = Id, start = Start, type = Type,
           restart = read_restart(maps:get(restart, Spec, permanent)),
           shutdown = maps:get(shutdown, Spec, Patience),
           modules = maps:get(modules, Spec, [element(1, Start)]),
           significant = known(maps:get(significant, Spec, false), false)}.

-ifdef(CLOSED).
%% What a clone of the supervisor takes counts as valid.
is_valid(_, Specs) when ?UNKNOWN(Specs) -> true;
is_valid(Strategy, Specs) ->
    Known = [Spec || Given <- Specs, Spec <- [?FULL(Given)], not ?UNKNOWN(Spec)],
    Children = [read_spec(Spec) || Spec <- Known, has_parts(Spec)],
    Ids = [Id || #child{id = Id} <- Children, not ?UNKNOWN(Id)],
    Strategies = [one_for_one, one_for_all, rest_for_one, simple_one_for_one, simple_one_for_one_terminate],
    lists:member(Strategy, Strategies) andalso length(Children) =:= length(Known)
        andalso (Strategy =/= simple_one_for_one orelse length(Specs) =:= 1)
        andalso [Id || Id <- Ids, lists:member(Id, lists:delete(Id, Ids))] =:= []
        andalso [Child || Child <- Children, not is_valid(Child)] =:= [].

has_parts(#{id := _, start := Start}) -> ?UNKNOWN(Start) orelse is_tuple(Start);
has_parts(Spec) -> is_tuple(Spec) andalso tuple_size(Spec) =:= 6.

is_valid(#child{restart = Restart, shutdown = Shutdown, type = Type}) ->
    lists:member(Restart, [permanent, transient, temporary, intrinsic])
        andalso lists:member(known(Type, worker), [worker, supervisor])
        andalso (is_integer(known(Shutdown, 0)) orelse lists:member(Shutdown, [infinity, brutal_kill])).
-endif.

read_restart(Restart) when ?UNKNOWN(Restart) -> transient;
read_restart({Restart, _Delay}) -> known(Restart, transient);
read_restart(Restart) -> Restart.

known(Value, Default) when ?UNKNOWN(Value) -> Default;
known(Value, _) -> Value.

%%% The server

-ifdef(ELIXIR).
-define(ON_CALL(Request, Policy, Children), on_dynamic_call(Request, Policy, Children)).

on_dynamic_call(Request, _, Children) when ?UNKNOWN(Request) -> {'$prim':unknown(), Children};
on_dynamic_call({start_dynamic, Start, Restart, Shutdown, Type}, Policy, Children) ->
    Child = #child{restart = Restart, shutdown = Shutdown, type = Type, modules = '$prim':unknown()},
    case start_unnamed(Child, after_arguments(Policy#policy.template, Start), Children) of
        {{ok, Pid}, Same} when ?IS(Pid, undefined) -> {ignore, Same};
        Outcome -> Outcome
    end;
on_dynamic_call({adopt, Pid, Shutdown}, _, Children) ->
    Child = #child{pid = Pid, restart = temporary, shutdown = Shutdown, type = worker, modules = []},
    {ok, [Child || not ?IS('$prim':link(Pid), false)] ++ Children};
on_dynamic_call({terminate_child, Pid} = Request, Policy, Children)
  when ?IS((Policy#policy.template)#child.id, '$dynamic'), not ?UNKNOWN(Pid) ->
    case split_at(Pid, Children) of
        false -> {{error, not_found}, Children};
        _ -> on_call(Request, Policy, Children)
    end;
on_dynamic_call(Request, Policy, Children) -> on_call(Request, Policy, Children).

%% A search may guess what an unknown start function is.
after_arguments(_, Start) when ?UNKNOWN(Start) -> {'$prim':unknown(), '$prim':unknown(), '$prim':unknown()};
after_arguments(Template, Start) when ?UNKNOWN(Template) -> Start;
after_arguments(#child{start = {_, _, First}}, Start) when ?UNKNOWN(First) -> Start;
after_arguments(#child{start = {_, _, [_ | _] = First}}, {M, F, Args}) -> {M, F, First ++ Args};
after_arguments(_, Start) -> Start.
-else.
-define(ON_CALL(Request, Policy, Children), on_call(Request, Policy, Children)).
-endif.

'$resume'(Parent, Mod, Policy, Restarts, _) -> loop(Parent, Mod, Policy, Restarts, []).

loop(Parent, Mod, Policy, Restarts, Children) ->
    {NextRestarts, Next} =
        receive
            Message ->
                case Message of
                    _ when ?UNKNOWN(Message) ->
                        {Restarts, Children};
                    {'$gen_call', From, Request} ->
                        {Reply, Changed} = ?ON_CALL(Request, Policy, Children),
                        gen:reply(From, Reply),
                        {Restarts, Changed};
                    {system, _, {terminate, Reason}} ->
                        terminate(Reason, Policy, Children);
                    {system, From, Request} ->
                        sys:'$answer'(Request, From, {supervisor, none, Parent}, '$prim':unknown()),
                        {Restarts, Children};
                    {'EXIT', Pid, Reason} when ?IS(Pid, Parent) ->
                        terminate(Reason, Policy, Children);
                    {'EXIT', Pid, Reason} when not ?UNKNOWN(Pid) ->
                        on_exit(split_at(Pid, Children), Reason, Policy, Restarts, Children);
                    _ ->
                        {Restarts, Children}
                end
        end,
    loop(Parent, Mod, Policy, NextRestarts, Next).

on_call(Request, _, Children) when ?UNKNOWN(Request) -> {'$prim':unknown(), Children};
on_call(which_children, _, Children) -> {[describe(Child) || Child <- Children], Children};
on_call(count_children, Policy, Children) -> {count(Policy, Children), Children};
on_call({start_child, Extra}, #policy{strategy = simple, template = Template}, Children) ->
    start_unnamed(Template, with_arguments(Template#child.start, Extra), Children);
on_call({start_child, Spec}, _, Children) ->
    case ?IF_CLOSED(is_valid(one_for_one, [Spec]), true) of
        true -> start_new(read_spec(Spec), Children);
        false -> {{error, {invalid_child_spec, Spec}}, Children}
    end;
on_call({Verb, _}, #policy{strategy = simple}, Children)
  when Verb =:= restart_child; Verb =:= delete_child ->
    {{error, simple_one_for_one}, Children};
on_call({Verb, Id}, Policy, Children) ->
    Position = case Policy#policy.strategy of simple -> #child.pid; _ -> #child.id end,
    case split(Position, Id, Children) of
        {Newer, Child, Older} ->
            {Reply, Left} = on_child(Verb, Child, Policy),
            {Reply, Newer ++ Left ++ Older};
        false when Verb =:= terminate_child, Position =:= #child.pid -> {ok, Children};
        false -> {{error, not_found}, Children}
    end;
on_call(_, _, Children) -> {'$prim':unknown(), Children}.

start_unnamed(Child, Start, Children) ->
    case run_start(Start) of
        {error, _} = Error -> {Error, Children};
        {ok, Pid} = Ignored when ?IS(Pid, undefined) -> {Ignored, Children};
        Started -> {Started, add(Child#child{id = undefined, start = Start}, element(2, Started), Children)}
    end.

start_new(Child, Children) ->
    case namesake(Child#child.id, Children) of
        #child{pid = Pid} when ?FOUND(Pid) -> {{error, {already_started, Pid}}, Children};
        #child{} -> {{error, already_present}, Children};
        false ->
            case run_start(Child#child.start) of
                {error, Reason} -> {{error, {Reason, '$prim':unknown()}}, Children};
                Started -> {Started, add(Child, element(2, Started), Children)}
            end
    end.

%% Gives the reply, and what is left of the child as a list.
on_child(terminate_child, Child, Policy) ->
    stop_in_order([Child]),
    {ok, remains(Child, Policy)};
on_child(which_child, Child, _) -> {{ok, describe(Child)}, [Child]};
on_child(get_childspec, Child, _) -> {{ok, write_spec(Child)}, [Child]};
on_child(_, #child{pid = Pid} = Child, _) when ?FOUND(Pid) -> {{error, running}, [Child]};
on_child(delete_child, _, _) -> {ok, []};
on_child(restart_child, Child, _) ->
    case run_start(Child#child.start) of
        {error, _} = Error -> {Error, [Child]};
        Started -> {Started, [Child#child{pid = element(2, Started)}]}
    end.

with_arguments(Start, _) when ?UNKNOWN(Start) -> Start;
with_arguments({M, F, Args}, Extra) -> {M, F, Args ++ Extra}.

describe(#child{id = Id, pid = Pid, type = Type, modules = Modules}) -> {Id, Pid, Type, Modules}.

write_spec(#child{restart = Restart} = Child) ->
    #{id => Child#child.id, restart => Restart, shutdown => Child#child.shutdown,
      start => case Restart of temporary -> '$prim':unknown(); _ -> Child#child.start end,
      type => Child#child.type, modules => Child#child.modules,
      significant => Child#child.significant}.

count(Policy, Children) ->
    Supervisors = length([Type || #child{type = Type} <- Children, ?IS(Type, supervisor)]),
    [{specs, case Policy#policy.strategy of simple -> 1; _ -> length(Children) end},
     {active, length([Pid || #child{pid = Pid} <- Children, ?FOUND(Pid)])},
     {supervisors, Supervisors},
     {workers, length(Children) - Supervisors}].

%%% Finding children

%% An unknown id may repeat another unknown one, but is taken to differ from the fixed ids.
namesake(Id, [#child{id = Other} = Child | _]) when ?UNKNOWN(Id) =:= ?UNKNOWN(Other), Id =:= Other ->
    Child;
namesake(Id, [_ | Children]) -> namesake(Id, Children);
namesake(_, []) -> false.

%% A caller that means a child with a fixed name says so. An unknown id is that of some other child.
split(#child.id, Key, [#child{id = Id} = Child | Older])
  when ?UNKNOWN(Key), not ?UNKNOWN(Id), is_atom(Id) ->
    '$prim':unmodelled(),
    with_newer(Child, split(#child.id, Key, Older));
split(Position, Key, [Child | Older]) when element(Position, Child) =:= Key -> {[], Child, Older};
split(Position, Key, [Child | Children]) -> with_newer(Child, split(Position, Key, Children));
split(_, _, []) -> false.

split_at(Pid, [#child{pid = Own} = Child | Older]) when ?IS(Own, Pid) -> {[], Child, Older};
split_at(Pid, [Child | Children]) -> with_newer(Child, split_at(Pid, Children));
split_at(_, []) -> false.

with_newer(First, {Newer, Child, Older}) -> {[First | Newer], Child, Older};
with_newer(_, false) -> false.

%%% Restarting

on_exit(false, _, _, Restarts, Children) -> {Restarts, Children};
on_exit({Newer, Child, Older}, Reason, Policy, Restarts, _) ->
    Others = Newer ++ Older,
    case needs_restart(Child#child.restart, Reason) of
        false ->
            ends_supervisor(Child, Policy, Others) andalso terminate(shutdown, Policy, Others),
            {Restarts, Newer ++ remains(Child, Policy) ++ Older};
        true ->
            ?REPORT({supervisor, child_terminated}),
            case one_fewer(Restarts) of
                none -> terminate(shutdown, Policy, Others);
                Left -> {Left, restart(Policy#policy.strategy, Newer, Child#child{pid = undefined}, Older)}
            end
    end.

-ifdef(CLOSED).
%% All restarts are taken to fall within one period.
one_fewer(0) -> none;
one_fewer(Restarts) -> Restarts - 1.

%% The next attempt is made as if the child had started and crashed.
failed_restart(Reason) ->
    StandIn = '$prim':new_reference(),
    '$prim':send(self(), {'EXIT', StandIn, {failed_to_start_child, Reason}}),
    StandIn.
-else.
%% Runs with a second restart are left out, since each client could cause more.
one_fewer(forbidden) -> none;
one_fewer(unused) -> used;
one_fewer(used) -> '$prim':impossible().

failed_restart(_) -> '$prim':impossible().
-endif.

needs_restart(permanent, _) -> true;
needs_restart(temporary, _) -> false;
needs_restart(_, Reason) when ?UNKNOWN(Reason) -> true;
needs_restart(_, normal) -> false;
needs_restart(_, shutdown) -> false;
needs_restart(_, {Tag, _}) when ?IS(Tag, shutdown) -> false;
needs_restart(_, _) -> true.

ends_supervisor(#child{restart = intrinsic}, _, _) -> true;
ends_supervisor(#child{significant = true}, #policy{auto_shutdown = any_significant}, _) -> true;
ends_supervisor(#child{significant = true}, #policy{auto_shutdown = all_significant}, Others) ->
    [Pid || #child{significant = true, pid = Pid} <- Others, ?FOUND(Pid)] =:= [];
ends_supervisor(_, _, _) -> false.

remains(#child{restart = temporary}, _) -> [];
remains(_, #policy{strategy = simple}) -> [];
remains(Child, _) -> [Child#child{pid = undefined}].

restart(one_for_all, Newer, Child, Older) -> restart_all(Newer ++ [Child | Older]);
restart(rest_for_one, Newer, Child, Older) -> restart_all(Newer ++ [Child]) ++ Older;
restart(_, Newer, Child, Older) -> Newer ++ start_again([Child]) ++ Older.

restart_all(Children) ->
    stop_in_order(Children),
    start_again(Children).

start_again([]) -> [];
start_again([#child{restart = temporary} | Older]) -> start_again(Older);
start_again([Child | Older]) ->
    Running = start_again(Older),
    case run_start(Child#child.start) of
        {error, Reason} -> [Child#child{pid = failed_restart(Reason)} | Running];
        Started -> [Child#child{pid = element(2, Started)} | Running]
    end.

%%% Stopping

terminate(Reason, #policy{strategy = simple}, Children) ->
    [ask_to_stop(Child) || Child <- Children],
    [await_end(Child) || Child <- Children],
    exit(Reason);
terminate(Reason, _, Children) ->
    stop_in_order(Children),
    exit(Reason).

stop_in_order([]) -> ok;
stop_in_order([Child | Older]) ->
    ask_to_stop(Child),
    await_end(Child),
    stop_in_order(Older).

ask_to_stop(#child{pid = Pid}) when ?UNKNOWN(Pid); Pid =:= undefined -> ok;
ask_to_stop(#child{pid = Pid, shutdown = Shutdown}) ->
    '$prim':unlink(Pid),
    if
        ?IS(Shutdown, brutal_kill) -> '$prim':signal(Pid, killed, kill);
        true -> '$prim':signal(Pid, shutdown, abnormal)
    end.

await_end(#child{pid = Pid}) when ?UNKNOWN(Pid); Pid =:= undefined -> ok;
await_end(#child{pid = Pid, shutdown = Shutdown}) ->
    case '$prim':join(Pid, known(Shutdown, 5000)) of
        timeout ->
            '$prim':signal(Pid, killed, kill),
            '$prim':join(Pid, infinity);
        _ ->
            ok
    end.
