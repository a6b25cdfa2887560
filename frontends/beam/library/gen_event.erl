%% The event manager, in which all its handlers run. Handlers are kept newest first.
-module(gen_event).
-include("library_model.hrl").

-export([start/0, start/1, start/2, start_link/0, start_link/1, start_link/2, start_monitor/0,
         start_monitor/1, start_monitor/2, stop/1, stop/3, notify/2, sync_notify/2, call/3,
         call/4, add_handler/3, add_sup_handler/3, delete_handler/3, swap_handler/3,
         swap_sup_handler/3, which_handlers/1]).
-export([send_request/3, send_request/5, wait_response/2, wait_response/3, receive_response/2,
         receive_response/3, check_response/2, check_response/3, reqids_new/0, reqids_add/3,
         reqids_size/1, reqids_to_list/1]).

-export(['$hosted'/2, '$states'/1, '$map_states'/2]).
-export(['$resume'/2]).

-server_loop([loop/2]).
-resumes(['$resume'/2]).

-callback init(term()) -> term().
-callback handle_event(term(), term()) -> term().
-callback handle_call(term(), term()) -> term().
-callback handle_info(term(), term()) -> term().
-callback terminate(term(), term()) -> term().
-callback code_change(term(), term(), term()) -> term().
-callback format_status(term()) -> term().
-callback format_status(term(), term()) -> term().

%% The id is Module or {Module, Term}. The owner is the process that supervises it, or none.
-record(handler, {id, module, state, owner}).

%%% Clients

start() -> launch(nolink, anonymous, []).
start(NameOrOptions) -> launch(nolink, NameOrOptions).
start(Name, Options) -> launch(nolink, Name, Options).
start_link() -> launch(link, anonymous, []).
start_link(NameOrOptions) -> launch(link, NameOrOptions).
start_link(Name, Options) -> launch(link, Name, Options).
start_monitor() -> launch(monitor, anonymous, []).
start_monitor(NameOrOptions) -> launch(monitor, NameOrOptions).
start_monitor(Name, Options) -> launch(monitor, Name, Options).

launch(Link, Name) when ?UNKNOWN(Name); is_tuple(Name) -> launch(Link, Name, []);
launch(Link, Options) -> launch(Link, anonymous, Options).
launch(Link, Name, Options) -> gen:'$start'(Link, Name, Options, fun initialize/1).

stop(Manager) -> gen:stop(Manager, normal, infinity).
stop(Manager, Reason, Timeout) -> gen:stop(Manager, Reason, Timeout).

notify(Manager, Event) when not ?UNKNOWN(Manager), is_atom(Manager) ->
    erlang:send(Manager, {notify, Event}),
    ok;
notify(Manager, Event) -> gen:'$send'(Manager, {notify, Event}, {notify, Event}).
sync_notify(Manager, Event) -> ask(Manager, {sync_notify, Event}).

call(Manager, Id, Query) -> call(Manager, Id, Query, 5000).
call(Manager, Id, Query, Timeout) ->
    gen:'$call'({gen_event, call}, Manager, '$gen_call', {call, Id, Query}, Timeout).

add_handler(Manager, Id, Args) -> ask(Manager, {add_handler, Id, Args, none}).
add_sup_handler(Manager, Id, Args) -> ask(Manager, {add_handler, Id, Args, self()}).
delete_handler(Manager, Id, Args) -> ask(Manager, {delete_handler, Id, Args}).
swap_handler(Manager, Old, New) -> ask(Manager, {swap_handler, Old, New, none}).
swap_sup_handler(Manager, Old, New) -> ask(Manager, {swap_handler, Old, New, self()}).
which_handlers(Manager) -> ask(Manager, which_handlers).

ask(Manager, Request) -> gen:'$call'(gen, Manager, '$gen_call', Request, infinity).

send_request(Manager, Id, Query) -> gen:send_request(Manager, '$gen_call', {call, Id, Query}).
send_request(Manager, Id, Query, Tag, Ids) ->
    gen:send_request(Manager, '$gen_call', {call, Id, Query}, Tag, Ids).
wait_response(Id, Timeout) -> gen:wait_response(Id, Timeout).
wait_response(Ids, Timeout, Delete) -> gen:wait_response(Ids, Timeout, Delete).
receive_response(Id, Timeout) -> gen:receive_response(Id, Timeout).
receive_response(Ids, Timeout, Delete) -> gen:receive_response(Ids, Timeout, Delete).
check_response(Message, Id) -> gen:check_response(Message, Id).
check_response(Message, Ids, Delete) -> gen:check_response(Message, Ids, Delete).
reqids_new() -> gen:reqids_new().
reqids_add(Id, Tag, Ids) -> gen:reqids_add(Id, Tag, Ids).
reqids_size(Ids) -> gen:reqids_size(Ids).
reqids_to_list(Ids) -> gen:reqids_to_list(Ids).

%%% The manager

initialize(Parent) ->
    '$prim':trap('EXIT'),
    proc_lib:init_ack({ok, self()}),
    loop(Parent, []).

%% The manager of a library, which attaches these modules as its configuration says.
'$hosted'(Name, Modules) ->
    case '$prim':locate(Name, undefined) of
        undefined ->
            Pid = '$prim':spawn(fun() -> host(Modules) end, false),
            '$prim':register(Name, Pid),
            Pid;
        Pid ->
            Pid
    end.

host(Modules) ->
    loop(self(), [#handler{id = Mod, module = Mod, state = '$prim':unknown(), owner = none} || Mod <- Modules]).

'$resume'(Parent, _) ->
    Mod = '$prim':unknown(),
    loop(Parent, [#handler{id = Mod, module = Mod, state = '$prim':unknown(), owner = none}]).

loop(Parent, Handlers) ->
    Next =
        receive
            Message ->
                case Message of
                    _ when ?UNKNOWN(Message) -> on_info(Message, Handlers);
                    {notify, Event} -> on_event(Event, Handlers);
                    {'$gen_call', From, Request} ->
                        {Reply, Changed} = on_call(Request, Handlers),
                        gen:reply(From, Reply),
                        Changed;
                    {system, _, {terminate, Reason}} -> terminate(Reason, Handlers);
                    {system, From, Request} ->
                        sys:'$answer'(Request, From, {gen_event, none, Parent}, Handlers);
                    {'EXIT', Pid, Reason} when ?IS(Pid, Parent) -> terminate(Reason, Handlers);
                    {'EXIT', Pid, Reason} -> on_info(Message, disown(Pid, Reason, Handlers));
                    _ -> on_info(Message, Handlers)
                end
        end,
    loop(Parent, Next).

on_event(_, []) -> [];
on_event(Event, [#handler{module = Mod, state = State} = Handler | Handlers]) ->
    Left = proceed(catch Mod:handle_event(Event, State), Handler),
    Left ++ on_event(Event, Handlers).

on_info(_, []) -> [];
on_info(Info, [#handler{module = Mod, state = State} = Handler | Handlers]) ->
    Left =
        case '$prim':is_exported(Mod, handle_info, 2) of
            true -> proceed(catch Mod:handle_info(Info, State), Handler);
            false -> [Handler]
        end,
    Left ++ on_info(Info, Handlers).

%% Gives what is left of the handler, as a list.
proceed(Result, Handler) when ?UNKNOWN(Result) -> [Handler];
proceed({ok, State}, Handler) -> [Handler#handler{state = State}];
proceed({ok, State, _}, Handler) -> [Handler#handler{state = State}];
proceed({swap_handler, OldArgs, State, Id, Args}, Handler) ->
    element(2, swap(Handler#handler{state = State}, OldArgs, Id, Args, Handler#handler.owner));
proceed(remove_handler, Handler) ->
    remove(Handler, remove_handler, normal),
    [];
proceed(Failure, Handler) ->
    remove(Handler, {error, Failure}, Failure),
    [].

on_call(Request, Handlers) when ?UNKNOWN(Request) -> {'$prim':unknown(), Handlers};
on_call(which_handlers, Handlers) -> {[Id || #handler{id = Id} <- Handlers], Handlers};
on_call({sync_notify, Event}, Handlers) -> {ok, on_event(Event, Handlers)};
on_call({add_handler, Id, Args, Owner}, Handlers) ->
    {Reply, Added} = install(Id, Args, Owner),
    {Reply, Added ++ Handlers};
on_call({delete_handler, Id, Args}, Handlers) ->
    case lists:keytake(Id, #handler.id, Handlers) of
        {value, Handler, Others} -> {remove(Handler, Args, normal), Others};
        false -> {{error, module_not_found}, Handlers}
    end;
on_call({swap_handler, {Old, OldArgs}, {Id, Args}, Owner}, Handlers) ->
    case lists:keytake(Old, #handler.id, Handlers) of
        {value, Handler, Others} ->
            Heir = case Owner of none -> Handler#handler.owner; _ -> Owner end,
            {Reply, Added} = swap(Handler, OldArgs, Id, Args, Heir),
            {Reply, Added ++ Others};
        false ->
            on_call({add_handler, Id, {Args, error}, Owner}, Handlers)
    end;
on_call({call, Id, Query}, Handlers) -> query(Id, Query, Handlers);
on_call(_, Handlers) -> {'$prim':unknown(), Handlers}.

query(Id, Query, [#handler{id = Id, module = Mod, state = State} = Handler | Handlers]) ->
    {Reply, Outcome} =
        case catch Mod:handle_call(Query, State) of
            Result when ?UNKNOWN(Result) -> {'$prim':unknown(), Result};
            {ok, Answer, Next} -> {Answer, {ok, Next}};
            {ok, Answer, Next, _} -> {Answer, {ok, Next}};
            {remove_handler, Answer} -> {Answer, remove_handler};
            {swap_handler, Answer, OldArgs, Next, New, Args} ->
                {Answer, {swap_handler, OldArgs, Next, New, Args}};
            Failure -> {{error, Failure}, {'EXIT', Failure}}
        end,
    {Reply, proceed(Outcome, Handler) ++ Handlers};
query(Id, Query, [Handler | Handlers]) ->
    {Reply, Rest} = query(Id, Query, Handlers),
    {Reply, [Handler | Rest]};
query(_, _, []) -> {{error, bad_module}, []}.

%%% What `sys` sees: {Module, Id, State} for each handler

'$states'(Handlers) -> [shown(Handler) || Handler <- Handlers].

%% A handler on which the fun fails keeps its state.
'$map_states'(Fun, Handlers) ->
    [try Handler#handler{state = element(3, Fun(shown(Handler)))} catch _:_ -> Handler end || Handler <- Handlers].

shown(#handler{id = Id, module = Mod, state = State}) when ?UNKNOWN(Id); is_atom(Id) -> {Mod, false, State};
shown(#handler{id = {_, Id}, module = Mod, state = State}) -> {Mod, Id, State}.

%%% Adding and removing handlers

install(Id, Args, Owner) ->
    Mod = module_of(Id),
    Owner =:= none orelse link(Owner),
    Handler = #handler{id = Id, module = Mod, owner = Owner},
    case catch Mod:init(Args) of
        Result when ?UNKNOWN(Result) -> {ok, [Handler#handler{state = Result}]};
        {ok, State} -> {ok, [Handler#handler{state = State}]};
        {ok, State, _} -> {ok, [Handler#handler{state = State}]};
        Failure -> {Failure, []}
    end.

module_of(Id) when ?UNKNOWN(Id); is_atom(Id) -> Id;
module_of({Mod, _}) -> Mod.

swap(Old, OldArgs, Id, Args, Owner) ->
    install(Id, {Args, remove(Old, OldArgs, {swapped, Id, Owner})}, Owner).

%% Gives the result of its terminate callback.
remove(#handler{id = Id, module = Mod, state = State, owner = Owner}, Args, Reason) ->
    Result =
        case '$prim':is_exported(Mod, terminate, 2) of
            true -> catch Mod:terminate(Args, State);
            false -> ok
        end,
    Owner =:= none orelse '$prim':send(Owner, {gen_event_EXIT, Id, Reason}),
    Result.

disown(_, _, []) -> [];
disown(Pid, Reason, [#handler{owner = Owner} = Handler | Handlers]) when ?IS(Pid, Owner) ->
    remove(Handler#handler{owner = none}, {stop, Reason}, shutdown),
    disown(Pid, Reason, Handlers);
disown(Pid, Reason, [Handler | Handlers]) -> [Handler | disown(Pid, Reason, Handlers)].

terminate(Reason, []) -> exit(Reason);
terminate(Reason, [#handler{owner = Owner} = Handler | Handlers]) ->
    remove(Handler, stop, shutdown),
    Owner =:= none orelse '$prim':unlink(Owner),
    terminate(Reason, Handlers).
