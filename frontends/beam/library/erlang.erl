%% The built-in functions that act on processes, or through which names and pids must survive.
-module(erlang).
-include("library_model.hrl").

-export([spawn/1, spawn/2, spawn/3, spawn/4, spawn_link/1, spawn_link/2, spawn_link/3,
         spawn_link/4, spawn_monitor/1, spawn_monitor/2, spawn_monitor/3, spawn_monitor/4,
         spawn_opt/2, spawn_opt/3, spawn_opt/4, spawn_opt/5, spawn_request/1, spawn_request/2,
         spawn_request/3, spawn_request/4, spawn_request/5, '$run'/1, hibernate/0, hibernate/3]).
-export([send/2, send/3, send_nosuspend/2, send_nosuspend/3, register/2, unregister/1, whereis/1,
         alias/0, alias/1, unalias/1, make_ref/0, nodes/0, nodes/1]).
-export([link/1, link/2, unlink/1, exit/2, exit_signal/2, monitor/2, monitor/3, demonitor/1, demonitor/2,
         process_flag/2, is_process_alive/1, process_info/1, process_info/2]).
-export([put/2, get/0, get/1, get_keys/0, erase/0, erase/1]).
-export([send_after/3, send_after/4, start_timer/3, start_timer/4, cancel_timer/1,
         cancel_timer/2, '$set_timer'/5]).
-export([apply/2, apply/3, exit/1, throw/1, error/1]).
-export([error/2, error/3, raise/3, nif_error/1, nif_error/2, halt/0, halt/1, halt/2,
         function_exported/3, make_fun/3, open_port/2, port_info/2, system_info/1, yield/0]).
-export([min/2, max/2, append_element/2, make_tuple/2, append/2, subtract/2, atom_to_list/1,
         atom_to_binary/1, atom_to_binary/2, integer_to_list/1, integer_to_binary/1,
         binary_to_list/1, list_to_atom/1, list_to_existing_atom/1, list_to_binary/1,
         iolist_to_binary/1, list_to_integer/1, binary_to_integer/1, binary_to_atom/1,
         binary_to_atom/2, binary_to_existing_atom/1, binary_to_existing_atom/2]).
-ifdef(GROUP_LEADERS).
-export([group_leader/0, group_leader/2]).
-endif.
-ifdef(CLOSED).
-export([read_timer/1]).
-endif.

-compile({no_auto_import,
          [alias/0, apply/2, apply/3, atom_to_binary/1, binary_to_atom/1, erase/1, exit/1, exit_signal/2, get/1,
           group_leader/0, is_process_alive/1, unalias/1, link/1,
           halt/0, list_to_binary/1, make_ref/0, nodes/0, spawn/1, spawn_link/1, spawn_link/2,
           spawn_monitor/1, spawn_monitor/2, spawn_opt/2, spawn_opt/3, spawn_opt/5,
           spawn_request/2, spawn_request/3, spawn_request/5, throw/1]}).

%%% Spawning

-define(ROOT(Fun), fun() -> ?INHERIT(Leader), '$run'(Fun) end).
-define(SPAWN(Fun, Linked), begin ?BEQUEATH(Leader), '$prim':spawn(?ROOT(Fun), Linked) end).

spawn(Fun) -> ?EXPECT(Fun, is_function(Fun)), ?SPAWN(Fun, false).
spawn(Node, Fun) -> spawn_opt(Node, Fun, []).
spawn(M, F, Args) -> ?EXPECT(Args, is_list(Args)), spawn(fun() -> apply(M, F, Args) end).
spawn(Node, M, F, Args) -> spawn_opt(Node, M, F, Args, []).

spawn_link(Fun) -> ?SPAWN(Fun, true).
spawn_link(Node, Fun) when Node =:= node() -> spawn_link(Fun);
spawn_link(_, Fun) -> spawn_remote(Fun).
spawn_link(M, F, Args) -> ?EXPECT(Args, is_list(Args)), spawn_link(fun() -> apply(M, F, Args) end).
spawn_link(Node, M, F, Args) -> spawn_link(Node, fun() -> apply(M, F, Args) end).

spawn_monitor(Fun) -> spawn_watched(Fun, false, '$prim':new_reference(), 'DOWN').
spawn_monitor(Node, Fun) when Node =:= node() -> spawn_monitor(Fun);
spawn_monitor(_, Fun) -> watch_remote(spawn_remote(Fun)).
spawn_monitor(M, F, Args) -> ?EXPECT(Args, is_list(Args)), spawn_monitor(fun() -> apply(M, F, Args) end).
spawn_monitor(Node, M, F, Args) -> spawn_monitor(Node, fun() -> apply(M, F, Args) end).

spawn_opt(Fun, Options) ->
    Link = '$options':value(link, Options, false),
    Linked = not ?IS(Link, false),
    ?IF_CLOSED(check_options([max_heap_size], Options), ok),
    case '$options':value(monitor, Options, false) of
        false -> ?SPAWN(Fun, Linked);
        Watch when ?UNKNOWN(Watch); Watch =:= true -> spawn_watched(Fun, Linked, '$prim':new_reference(), 'DOWN');
        Watch -> spawn_watched(Fun, Linked, monitor_key(Watch), '$options':value(tag, Watch, 'DOWN'))
    end.
spawn_opt(Node, Fun, Options) when Node =:= node() -> spawn_opt(Fun, Options);
spawn_opt(_, Fun, Options) ->
    case '$options':value(monitor, Options, false) of
        false -> spawn_remote(Fun);
        _ -> watch_remote(spawn_remote(Fun))
    end.
spawn_opt(M, F, Args, Options) -> spawn_opt(fun() -> apply(M, F, Args) end, Options).
spawn_opt(Node, M, F, Args, Options) ->
    spawn_opt(Node, fun() -> apply(M, F, Args) end, Options).

spawn_request(Fun) -> spawn_request(Fun, []).
spawn_request(Node, Fun) when is_function(Fun) -> spawn_request(Node, Fun, []);
spawn_request(Fun, Options) ->
    {Pid, Ref} =
        case spawn_opt(Fun, Options) of
            {_, _} = Watched -> Watched;
            Unwatched -> {Unwatched, make_ref()}
        end,
    Reply = '$options':value(reply, Options, yes),
    Tag = '$options':value(reply_tag, Options, spawn_reply),
    ?IS(Reply, no) orelse ?IS(Reply, error_only)
        orelse '$prim':send(self(), {Tag, Ref, ok, Pid}),
    Ref.
spawn_request(M, F, Args) when is_atom(F) ->
    spawn_request(fun() -> apply(M, F, Args) end, []);
spawn_request(Node, Fun, Options) when Node =:= node() -> spawn_request(Fun, Options);
spawn_request(_, Fun, _) ->
    {_, Ref} = watch_remote(spawn_remote(Fun)),
    Ref.
spawn_request(Node, M, F, Args) when is_atom(F) -> spawn_request(Node, M, F, Args, []);
spawn_request(M, F, Args, Options) ->
    spawn_request(fun() -> apply(M, F, Args) end, Options).
spawn_request(Node, M, F, Args, Options) ->
    spawn_request(Node, fun() -> apply(M, F, Args) end, Options).

spawn_watched(Fun, Linked, Ref, Tag) ->
    ?BEQUEATH(Leader),
    Pid = '$prim':spawn(?ROOT(Fun), Linked, Ref, {Tag, Ref, process}),
    ?IF_CLOSED(tie(Ref, Pid), ok),
    {Pid, Ref}.

%% These options change what a process does, and are not modelled.
check_options(Keys, Options) -> [?GAP || Key <- Keys, '$options':value(Key, Options, false) =/= false].

spawn_remote(Fun) ->
    '$prim':escape(Fun),
    '$prim':unknown().

watch_remote(Pid) ->
    Ref = '$prim':new_reference(),
    '$prim':escape(Ref),
    {Pid, Ref}.

%% The root of every process.
'$run'(Fun) ->
    try Fun() of
        _ -> normal
    catch
        exit:Reason -> '$prim':exit(Reason, not ?IS(Reason, normal));
        error:Reason -> '$prim':exit({Reason, []}, true);
        throw:Value -> '$prim':exit({{nocatch, Value}, []}, true)
    end.

%% The message that wakes it stays in its place.
hibernate() ->
    receive Message -> '$prim':send(self(), Message, first) end,
    ok.
%% Nearly always the function starts with a receive, which waits for the same.
hibernate(M, F, Args) ->
    ?IF_CLOSED(hibernate(), ok),
    '$prim':drop_stack(),
    apply(M, F, Args).

-ifdef(GROUP_LEADERS).
group_leader() ->
    case {'$prim':store_get('$group_leaders', self()), '$prim':local_get('$group_leader')} of
        {{ok, Leader}, _} -> Leader;
        {_, {ok, Leader}} -> Leader;
        _ -> '$prim':opaque(group_leader)
    end.

group_leader(Leader, Pid) ->
    ?EXPECT(Leader, is_pid(Leader)),
    ?UNKNOWN(Pid) orelse '$prim':store_put('$group_leaders', Pid, Leader),
    true.
-endif.

%%% Messages and names

-ifdef(ALIAS_OPTIONS).
%% An alias with one of these options has a second name that says so.
-define(HAS(Alias, Option), is_name({Option, Alias})).
-define(ADDRESSEE(To, Message), addressee(To, Message)).

is_name(Name) ->
    Owner = '$prim':locate(Name, undefined),
    not ?UNKNOWN(Owner) andalso is_pid(Owner).

addressee(To, Message) when ?UNKNOWN(To); not is_reference(To) -> locate(To, Message);
addressee(Alias, Message) ->
    IsForOne = ?HAS(Alias, '$for_one_reply'),
    Owner = locate(Alias, Message),
    HasLapsed = ?HAS(Alias, '$tied') andalso not ?HAS(Alias, '$watched'),
    case IsForOne andalso {first, unalias(Alias)} of
        _ when HasLapsed -> undefined;
        false -> Owner;
        {first, false} -> undefined;
        {first, true} -> '$prim':demonitor(Alias, Owner), Owner
    end.

mark(Alias, Option) -> '$prim':register({Option, Alias}, self()).
unmark(Alias) ->
    ['$prim':unregister({Option, Alias}) || Option <- ['$for_one_reply', '$priority', '$tied', '$watched']].

%% An alias that ends with its monitor gives the watched process a name, which goes when that does.
tie(Ref, Pid) ->
    case '$prim':local_get({'$alias', Ref}) of
        {ok, _} when not ?UNKNOWN(Pid) ->
            ?FOUND(Pid) andalso '$prim':register({'$watched', Ref}, Pid),
            mark(Ref, '$tied');
        _ ->
            ok
    end.
-else.
-define(HAS(Alias, Option), false).
-define(ADDRESSEE(To, Message), locate(To, Message)).

mark(_, _) -> ok.
unmark(_) -> ok.
tie(_, _) -> ok.
-endif.

send(To, Message) ->
    ?EXPECT(To, (is_pid(To) orelse is_atom(To) orelse is_reference(To) orelse is_tuple(To))),
    case ?ADDRESSEE(To, Message) of
        Pid when ?FOUND(Pid) -> '$prim':send(Pid, Message);
        _ when not ?UNKNOWN(To), is_atom(To) -> error(badarg);
        _ -> ok
    end,
    Message.
send(To, Message, Options) ->
    case ?HAS(To, '$priority') andalso '$options':value(priority, Options, false) of
        true ->
            Pid = ?ADDRESSEE(To, Message),
            ?FOUND(Pid) andalso '$prim':send(Pid, Message, first);
        _ ->
            send(To, Message)
    end,
    ok.

send_nosuspend(To, Message) ->
    send(To, Message),
    true.
send_nosuspend(To, Message, _) -> send_nosuspend(To, Message).

locate(To, Message) when ?UNKNOWN(To) -> '$prim':locate(To, Message);
%% No process can have this name, not even one outside.
locate(undefined, _) -> undefined;
locate({Name, Node}, Message) ->
    case ?IS_HERE(Node) of
        true -> '$prim':locate(Name, Message);
        false -> '$prim':locate_remote(Name, Message, Node)
    end;
locate(To, Message) -> '$prim':locate(To, Message).

register(Name, Pid) ->
    ?EXPECT(Name, (is_atom(Name) andalso Name =/= undefined)),
    ?EXPECT(Pid, is_pid(Pid)),
    case '$prim':register(Name, Pid, only) of
        false -> error(badarg);
        _ -> true
    end.

unregister(Name) ->
    case '$prim':unregister(Name) of
        Found when ?IS(Found, false) -> error(badarg);
        _ -> true
    end.

whereis(Name) -> ?EXPECT(Name, is_atom(Name)), '$prim':locate(Name, undefined).

%% An alias is a name of its owner.
alias() ->
    Ref = '$prim':new_reference(),
    '$prim':register(Ref, self()),
    Ref.
alias(Options) ->
    Alias = alias(),
    '$options':value(reply, Options, false) andalso mark(Alias, '$for_one_reply'),
    '$options':value(priority, Options, false) andalso mark(Alias, '$priority'),
    Alias.

unalias(Ref) ->
    WasActive = '$prim':unregister(Ref),
    unmark(Ref),
    WasActive.

make_ref() -> '$prim':new_reference().

%% An unknown list could hold this node, and calls to every peer would look like self-calls.
nodes() ->
    case '$prim':opaque(connected) of
        true -> [Node || Node <- ['local@host', 'peer@elsewhere'], Node =/= node()];
        _ -> []
    end.
nodes(Kind) when ?IS(Kind, this) -> [node()];
nodes(Kind) when ?IS(Kind, known) -> [node() | nodes()];
nodes(Kind) when ?UNKNOWN(Kind); is_atom(Kind) -> nodes();
nodes(Kinds) ->
    case '$options':value(this, Kinds, false) of
        true -> [node() | nodes()];
        false -> nodes()
    end.

%%% Links and monitors

link(Pid) ->
    ?EXPECT(Pid, is_pid(Pid)),
    case '$prim':link(Pid) of
        false -> link_failed(Pid);
        _ -> true
    end.
link(Pid, Options) ->
    check_options([priority], Options),
    link(Pid).

link_failed(Pid) ->
    case '$prim':trap('EXIT') of
        false ->
            '$prim':trap(false),
            error(noproc);
        _ ->
            '$prim':send(self(), {'EXIT', Pid, noproc}),
            true
    end.

unlink(Pid) ->
    ?EXPECT(Pid, is_pid(Pid)),
    '$prim':unlink(Pid),
    true.

exit(Pid, Reason) when ?IS(Reason, normal), ?IS(Pid, self()) ->
    case '$prim':trap(false) of
        false -> '$prim':exit(normal, false);
        Tag -> '$prim':trap(Tag), exit_signal(Pid, Reason)
    end;
exit(Pid, Reason) -> exit_signal(Pid, Reason).

exit_signal(To, Reason) ->
    ?EXPECT(To, (is_pid(To) orelse is_reference(To))),
    Pid = ?IF_CLOSED('$prim':locate(To, undefined), To),
    if
        ?IS(Reason, kill) -> '$prim':signal(Pid, killed, kill);
        ?IS(Reason, normal) -> '$prim':signal(Pid, normal, normal);
        true -> '$prim':signal(Pid, Reason, abnormal)
    end,
    true.

monitor(Type, Item) -> watch(Type, Item, '$prim':new_reference(), 'DOWN').
monitor(Type, Item, Options) ->
    watch(Type, Item, monitor_key(Options), '$options':value(tag, Options, 'DOWN')).

monitor_key(Options) ->
    ?IF_CLOSED(check_options([priority], Options), ok),
    case '$options':value(alias, Options, false) of
        false ->
            '$prim':new_reference();
        Lifetime ->
            Ref = alias(),
            ?IS(Lifetime, explicit_unalias) orelse '$prim':local_put({'$alias', Ref}, true),
            ?IS(Lifetime, reply_demonitor) andalso mark(Ref, '$for_one_reply'),
            Ref
    end.

watch(Type, _, Ref, _) when not ?UNKNOWN(Type), Type =/= process ->
    '$prim':escape(Ref),
    Ref;
watch(_, Item, Ref, Tag) ->
    ?EXPECT(Item, (is_pid(Item) orelse is_atom(Item) orelse is_tuple(Item))),
    Object =
        if
            not ?UNKNOWN(Item), is_atom(Item) -> {Item, node()};
            true -> Item
        end,
    Pid = locate(Item, undefined),
    ?IF_CLOSED(tie(Ref, Pid), ok),
    case ?FOUND(Pid) andalso '$prim':monitor(Pid, Ref, {Tag, Ref, process, Object}) of
        false -> '$prim':send(self(), {Tag, Ref, process, Object, noproc});
        _ -> ok
    end,
    Ref.

demonitor(Ref) ->
    ?EXPECT(Ref, is_reference(Ref)),
    stop_watching(Ref),
    true.
demonitor(Ref, Options) ->
    ?EXPECT(Ref, is_reference(Ref)),
    Active = stop_watching(Ref),
    case ?IS(Active, false) andalso '$options':value(flush, Options, false) of
        true -> receive {_, Ref, _, _, _} -> ok after 0 -> ok end;
        false -> ok
    end,
    not '$options':value(info, Options, false) orelse Active.

stop_watching(Ref) when ?UNKNOWN(Ref) -> '$prim':demonitor(Ref);
stop_watching(Ref) ->
    case '$prim':local_get({'$alias', Ref}) of
        {ok, _} ->
            '$prim':local_delete({'$alias', Ref}),
            unalias(Ref);
        error ->
            ok
    end,
    '$prim':demonitor(Ref).

process_flag(Flag, _) when ?IS(Flag, error_handler); ?IS(Flag, max_heap_size) -> ?UNMODELLED;
process_flag(Flag, _) when not ?IS(Flag, trap_exit) -> '$prim':unknown();
process_flag(_, false) -> '$prim':trap(false) =/= false;
process_flag(_, Value) -> ?EXPECT(Value, Value =:= true), '$prim':trap('EXIT') =/= false.

is_process_alive(Pid) -> ?EXPECT(Pid, is_pid(Pid)), '$prim':is_alive(Pid).

process_info(Pid) ->
    case is_process_alive(Pid) of
        Alive when ?IS(Alive, false) -> undefined;
        _ -> [{status, ?UNMODELLED} | ?UNMODELLED]
    end.
process_info(Pid, Item) ->
    case is_process_alive(Pid) of
        Alive when ?IS(Alive, false) -> undefined;
        _ -> describe(Pid, Item)
    end.

describe(_, Item) when ?UNKNOWN(Item) -> ?UNMODELLED;
describe(Pid, registered_name) ->
    case item(Pid, registered_name) of
        [] -> [];
        Name -> {registered_name, Name}
    end;
describe(Pid, Items) when is_list(Items) -> [{Item, item(Pid, Item)} || Item <- Items];
describe(Pid, Item) -> {Item, item(Pid, Item)}.

%% A process without a name may get one at any time.
item(Pid, Item) when ?IS(Item, registered_name), not ?UNKNOWN(Pid) ->
    case ?IF_CLOSED(undefined, '$prim':name_of(Pid)) of
        undefined -> ?UNMODELLED;
        Name -> Name
    end;
item(_, _) -> ?UNMODELLED.

%%% The process dictionary

put(Key, Value) ->
    Old = get(Key),
    '$prim':local_put(Key, Value),
    Old.

get() -> '$prim':local_all().
get(Key) ->
    ?LINEAGE(Key),
    case '$prim':local_get(Key) of
        {ok, Value} -> Value;
        error -> undefined
    end.

get_keys() -> [Key || {Key, _} <- '$prim':local_all()].

erase() -> [{Key, erase(Key)} || {Key, _} <- '$prim':local_all(), not ?IS(Key, '$starter')].
erase(Key) ->
    Old = get(Key),
    '$prim':local_delete(Key),
    Old.

%%% Timers

send_after(Time, To, Message) -> set_timer(Time, To, Message, '$prim':new_reference()).
send_after(Time, To, Message, Options) -> send_after(delay(Time, Options), To, Message).

start_timer(Time, To, Message) ->
    Ref = '$prim':new_reference(),
    set_timer(Time, To, {timeout, Ref, Message}, Ref).
start_timer(Time, To, Message, Options) -> start_timer(delay(Time, Options), To, Message).

delay(Time, Options) ->
    case '$options':value(abs, Options, false) of
        false -> Time;
        _ -> '$prim':unknown()
    end.

set_timer(Time, To, Message, Ref) ->
    ?EXPECT(Time, (is_integer(Time) andalso Time >= 0)),
    ?EXPECT(To, (is_pid(To) orelse is_atom(To))),
    '$set_timer'(Time, To, '$prim':locate(To, Message), Message, Ref),
    Ref.

%% A name is looked up when the timer fires.
'$set_timer'(Time, To, Pid, Message, Ref) when ?FOUND(Pid) ->
    '$prim':send_later(Pid, Message, Ref, Time, ?IF_CLOSED(To, false));
'$set_timer'(Time, Name, _, Message, Ref) -> '$prim':send_when_named(Name, Message, Ref, Time).

%% The model has no clock, so a stopped timer always had one millisecond left.
cancel_timer(Ref) ->
    ?EXPECT(Ref, is_reference(Ref)),
    case '$prim':cancel_timer(Ref) of
        true -> 1;
        false -> false
    end.
cancel_timer(Ref, Options) ->
    Left = cancel_timer(Ref),
    case {'$options':value(info, Options, true), '$options':value(async, Options, false)} of
        {false, _} -> ok;
        {_, false} -> Left;
        _ -> '$prim':send(self(), {cancel_timer, Ref, Left})
    end.

-ifdef(CLOSED).
read_timer(Ref) ->
    case '$prim':cancel_timer(Ref, only_look) of
        true ->
            Left = '$prim':unmodelled(),
            if is_integer(Left) -> Left; true -> '$prim':impossible() end;
        false ->
            false
    end.
-endif.

%%% Exceptions and the runtime

%% The frontend inlines these. They are defined for calls by a computed name.
apply(Fun, Args) -> apply(Fun, Args).
apply(M, F, Args) -> apply(M, F, Args).
exit(Reason) -> exit(Reason).
throw(Value) -> throw(Value).
error(Reason) -> error(Reason).
error(Reason, _) -> error(Reason).
error(Reason, _, _) -> error(Reason).

raise(Class, Reason, _) when ?IS(Class, throw) -> throw(Reason);
raise(Class, Reason, _) when ?IS(Class, exit) -> exit(Reason);
raise(_, Reason, _) -> error(Reason).

%% Native code replaces the body that calls this, and may answer with a message.
nif_error(_) ->
    '$prim':escape(self()),
    '$prim':unknown().
nif_error(Reason, _) -> nif_error(Reason).

%% Nothing waits once the node is gone.
halt() ->
    ?IF_CLOSED('$prim':halt(), ok),
    '$prim':impossible().
halt(_) -> halt().
halt(_, _) -> halt().

%% Code sizes its pools by these, and none is ever below 1.
system_info(Item) when ?IS(Item, schedulers); ?IS(Item, schedulers_online) ->
    case '$prim':opaque(Item) of
        Count when is_integer(Count), Count >= 1 -> Count;
        _ -> '$prim':impossible()
    end;
system_info(_) -> '$prim':unknown().

function_exported(M, F, Arity) -> '$prim':is_exported(M, F, Arity).

make_fun(M, F, _) -> '$prim':function_named(M, F).

port_info(_, Item) when ?IS(Item, connected) ->
    case '$prim':unknown() of
        undefined -> undefined;
        _ -> {connected, '$prim':unknown_owner()}
    end;
port_info(_, _) -> '$prim':unknown().

open_port(_, _) ->
    '$prim':escape(self()),
    '$prim':unknown().

yield() -> true.

%%% Data

min(A, B) when ?UNKNOWN(A); ?UNKNOWN(B) -> pick(A, B, min);
min(A, B) when B < A -> B;
min(A, _) -> A.

max(A, B) when ?UNKNOWN(A); ?UNKNOWN(B) -> pick(A, B, max);
max(A, B) when A < B -> B;
max(A, _) -> A.

%% Clamping to a constant is arithmetic, but the order of two keys can be a locking order.
pick(A, B, Which) when not ?UNKNOWN(A); not ?UNKNOWN(B) -> '$prim':opaque(Which, A, B);
pick(A, B, min) when B < A -> B;
pick(A, B, max) when A < B -> B;
pick(A, _, _) -> A.

append_element(Tuple, Value) -> list_to_tuple(tuple_to_list(Tuple) ++ [Value]).

make_tuple(Size, Value) when ?UNKNOWN(Size) -> '$prim':opaque(make_tuple, Size, Value);
make_tuple(Size, Value) -> list_to_tuple(lists:duplicate(Size, Value)).

append(A, B) -> A ++ B.
subtract(A, B) -> A -- B.

-define(IS_DATA(Data), ?IF_CLOSED(erlang:iolist_size(Data), ok)).

atom_to_list(Atom) -> ?EXPECT(Atom, is_atom(Atom)), '$prim':to_text(Atom).
atom_to_binary(Atom) -> ?EXPECT(Atom, is_atom(Atom)), '$prim':text_to_bytes('$prim':to_text(Atom)).
atom_to_binary(Atom, _) -> atom_to_binary(Atom).
integer_to_list(Integer) -> ?EXPECT(Integer, is_integer(Integer)), '$prim':to_text(Integer).
integer_to_binary(Integer) ->
    ?EXPECT(Integer, is_integer(Integer)),
    '$prim':text_to_bytes('$prim':to_text(Integer)).
binary_to_list(Binary) -> ?EXPECT(Binary, is_binary(Binary)), '$prim':to_text(Binary).
list_to_atom(Text) -> ?EXPECT(Text, is_list(Text)), '$prim':text_to_atom(Text).
%% Which atoms exist is not known.
list_to_existing_atom(Text) -> ?GAP, '$prim':text_to_atom(Text).
list_to_binary(Data) -> ?EXPECT(Data, is_list(Data)), ?IS_DATA(Data), '$prim':text_to_bytes('$prim':to_text(Data)).
iolist_to_binary(Data) -> ?IS_DATA(Data), '$prim':text_to_bytes('$prim':to_text(Data)).
list_to_integer(Text) -> ?EXPECT(Text, is_list(Text)), '$prim':text_to_integer(Text).
binary_to_integer(Binary) -> ?EXPECT(Binary, is_binary(Binary)), '$prim':text_to_integer('$prim':to_text(Binary)).
binary_to_atom(Binary) -> ?EXPECT(Binary, is_binary(Binary)), '$prim':text_to_atom('$prim':to_text(Binary)).
binary_to_atom(Binary, _) -> binary_to_atom(Binary).
binary_to_existing_atom(Binary) -> ?GAP, binary_to_atom(Binary).
binary_to_existing_atom(Binary, _) -> ?GAP, binary_to_atom(Binary).
