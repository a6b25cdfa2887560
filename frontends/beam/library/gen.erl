%% What the behaviours share: names, starting, stopping, and the client's side of a request.
-module(gen).
-include("library_model.hrl").

-export([call/3, call/4, reply/2, stop/1, stop/3, send_request/3, send_request/5,
         wait_response/2, wait_response/3, receive_response/2, receive_response/3,
         check_response/2, check_response/3, reqids_new/0, reqids_add/3, reqids_size/1,
         reqids_to_list/1]).
-export(['$where'/2, '$send'/3, '$call'/5, '$send_request'/4, '$start'/4, '$refuse'/2,
         '$fail'/2, '$exit_reason'/2, '$locate_entry'/2, '$await'/3]).

%% A request that its sender has given up gets no answer. It is marked by a name.
-ifdef(ABANDONED_REQUESTS).
-define(UNLESS_ABANDONED(Ref, Code), (is_abandoned(Ref) orelse Code)).
-define(ABANDON(Ref), abandon(Ref)).

is_abandoned(Ref) ->
    Owner = '$prim':locate({'$abandoned', Ref}, undefined),
    not ?UNKNOWN(Owner) andalso is_pid(Owner).

abandon(Ref) ->
    '$prim':register({'$abandoned', Ref}, self()),
    receive {Ref, _} -> ok after 0 -> ok end.
-else.
-define(UNLESS_ABANDONED(Ref, Code), Code).
-define(ABANDON(Ref), ok).
-endif.

%%% Names

-ifdef(ELIXIR).
-define(ENTRY(Via), entry(Via)).
-define(LOCATE_ENTRY(Via, Request), '$locate_entry'(entry(Via), Request)).

entry({via, Registry, Name}) when ?IS(Registry, 'Elixir.Horde.Registry') ->
    entry({via, 'Elixir.Registry', Name});
entry({via, Registry, Name} = Via) when not ?IS(Registry, 'Elixir.Registry'); ?UNKNOWN(Name) -> Via;
entry({via, Registry, {Table, Key, _}}) -> {via, Registry, {Table, Key}};
entry(Via) -> Via.
-else.
-define(ENTRY(Via), Via).
-define(LOCATE_ENTRY(Via, Request), '$prim':locate(Via, Request)).
-endif.

%% Code that tags the keys of a registry writes the tag where it looks one up. So a key of which nothing
%% is known is not taken for one with a tag, which belongs to another kind of process.
'$locate_entry'(Via, Request) ->
    IsOpen = is_key(Via, open),
    Pid = '$prim':locate(Via, Request),
    IsOpen andalso is_key(Via, tagged) andalso '$prim':impossible(),
    Pid.

is_key({via, Registry, Name}, _) when not ?IS(Registry, 'Elixir.Registry'); ?UNKNOWN(Name) -> false;
is_key({via, _, {_, Key}}, open) -> ?UNKNOWN(Key) andalso ?UNKNOWN(element(1, Key));
is_key({via, _, {_, Key}}, tagged) when not ?UNKNOWN(element(1, Key)) -> is_atom(element(1, Key));
is_key(_, _) -> false.

'$where'(Server, Request) when ?UNKNOWN(Server) -> '$prim':locate(Server, Request);
'$where'({Name, Node}, Request) when ?UNKNOWN(Name) -> on_node(Name, Node, Request);
'$where'({global, _} = Name, Request) -> '$prim':locate(Name, Request);
'$where'({local, Name}, Request) -> '$prim':locate(Name, Request);
'$where'({via, Registry, Name} = Via, Request) ->
    case is_readable(Registry) andalso {found, Registry:whereis_name(Name)} of
        false -> ?LOCATE_ENTRY(Via, Request);
        {found, Pid} when ?UNKNOWN(Pid) -> '$prim':locate(Pid, Request);
        {found, Pid} -> Pid
    end;
'$where'({Name, Node}, Request) -> on_node(Name, Node, Request);
'$where'(Server, Request) -> '$prim':locate(Server, Request).

on_node(Name, Node, Request) ->
    case ?IS_HERE(Node) of
        true -> '$prim':locate(Name, Request);
        false -> '$prim':locate_remote(Name, Request, Node)
    end.

%% A registry without source is taken to be an ordinary table of names, as Elixir's is.
is_readable(Registry) ->
    not ?UNKNOWN(Registry) andalso Registry =/= 'Elixir.Registry'
        andalso '$prim':is_exported(Registry, whereis_name, 1).

take_name(Name) when ?UNKNOWN(Name) -> true;
take_name(anonymous) -> true;
take_name({local, Name}) -> '$prim':register(Name, self());
take_name({via, Registry, Name} = Via) ->
    case is_readable(Registry) of
        true ->
            Answer = Registry:register_name(Name, self()),
            not ?IS(Answer, no);
        false ->
            '$prim':register(?ENTRY(Via), self())
    end;
take_name(Name) -> '$prim':register(Name, self()).

drop_name(Name) when ?UNKNOWN(Name) -> ok;
drop_name(anonymous) -> ok;
drop_name({local, Name}) -> '$prim':unregister(Name);
drop_name({via, Registry, Name} = Via) ->
    case is_readable(Registry) of
        true -> Registry:unregister_name(Name);
        false -> '$prim':unregister(?ENTRY(Via))
    end;
drop_name(Name) -> '$prim':unregister(Name).

%%% Starting and stopping

-ifdef(DEBUG_FUNS).
-define(START_DEBUGGING(Options), sys:debug_options('$options':value(debug, Options, []))).
-else.
-define(START_DEBUGGING(Options), ok).
-endif.

%% Serve runs in the new process, once that has its name. Its argument is the parent.
'$start'(Link, Name, Options, Serve) ->
    Starter = self(),
    Root = fun() ->
        Parent = case Link of link -> Starter; _ -> self() end,
        '$prim':local_put('$ancestors', [Parent]),
        ?START_DEBUGGING(Options),
        case take_name(Name) of
            Taken when ?IS(Taken, false) ->
                proc_lib:init_ack({error, {already_started, '$where'(Name, undefined)}});
            _ ->
                Serve(Parent)
        end
    end,
    case proc_lib:'$start'(Root, Link, '$options':value(timeout, Options, infinity)) of
        {{ok, Pid}, Monitor} -> {ok, {Pid, Monitor}};
        {Failure, Monitor} when Link =:= monitor ->
            erlang:demonitor(Monitor, [flush]),
            Failure;
        Result -> Result
    end.

%% Ends a process whose init callback gave Result instead of a state.
'$refuse'(Name, {stop, Reason}) -> '$fail'(Name, Reason);
'$refuse'(Name, ignore) -> decline(Name, ignore);
'$refuse'(Name, {error, _} = Error) -> decline(Name, Error);
'$refuse'(Name, Result) -> '$fail'(Name, {bad_return_value, Result}).

decline(Name, Reply) ->
    drop_name(Name),
    proc_lib:init_ack(Reply),
    exit(normal).

%% The starter learns the reason from the exit itself.
'$fail'(Name, Reason) ->
    drop_name(Name),
    exit(Reason).

'$exit_reason'(error, Reason) -> {Reason, []};
'$exit_reason'(_, Reason) -> Reason.

stop(Server) -> stop(Server, normal, infinity).
stop(Server, Reason, Timeout) ->
    case '$where'(Server, {terminate, Reason}) of
        Pid when ?FOUND(Pid) ->
            ?IF_CLOSED((?UNKNOWN(Pid) orelse '$prim':is_alive(Pid) orelse exit(noproc)), ok),
            ?IS(Pid, self()) orelse '$prim':send(Pid, {system, nobody, {terminate, Reason}}),
            case '$prim':join(Pid, Timeout) of
                {down, Actual} when ?UNKNOWN(Actual); ?UNKNOWN(Reason); Actual =:= Reason -> ok;
                {down, Actual} -> exit(Actual);
                self -> exit(calling_self);
                timeout -> exit(timeout)
            end;
        _ ->
            exit(noproc)
    end.

%%% Requests

'$send'(Server, Request, Message) ->
    Pid = '$where'(Server, Request),
    ?FOUND(Pid) andalso '$prim':send(Pid, Message),
    ok.

%% The arguments in an exit reason are left unknown: a copy could keep a reply handle alive.
'$call'(Api, Server, Label, Request, Timeout) ->
    case '$where'(Server, Request) of
        Pid when ?FOUND(Pid) ->
            Handle = '$prim':new_handle(),
            case '$prim':request(Pid, Handle, {Label, {self(), Handle}, Request}, Timeout) of
                {reply, Reply} -> Reply;
                {down, Reason} -> call_failed(Api, Reason);
                self -> call_failed(Api, calling_self);
                timeout -> call_failed(Api, timeout)
            end;
        _ ->
            call_failed(Api, noproc)
    end.

call_failed(gen, Reason) -> exit(Reason);
call_failed({Module, Function}, Reason) -> exit({Reason, {Module, Function, '$prim':unknown()}}).

call(Server, Label, Request) -> call(Server, Label, Request, 5000).
call(Server, Label, Request, Timeout) -> {ok, '$call'(gen, Server, Label, Request, Timeout)}.

reply({Pid, Handle}, Reply) ->
    ?UNLESS_ABANDONED(Handle, '$prim':send(Pid, {Handle, Reply})),
    ok.

%%% Requests whose answer is collected later. An id is {Server, Reference}.

send_request(Server, Label, Request) -> '$send_request'(Server, Label, Request, Request).
send_request(Server, Label, Request, Tag, Ids) ->
    reqids_add(send_request(Server, Label, Request), Tag, Ids).

'$send_request'(Server, Label, Request, Body) ->
    Pid = '$where'(Server, Request),
    Ref = '$prim':new_reference(),
    case ?FOUND(Pid) andalso '$prim':monitor(Pid, Ref, {'DOWN', Ref, process, Pid}) of
        false -> '$prim':send(self(), {'DOWN', Ref, process, Server, noproc});
        _ -> '$prim':send(Pid, {Label, {self(), Ref}, Body})
    end,
    {Pid, Ref}.

wait_response(Id, _) when ?UNKNOWN(Id) -> {reply, '$prim':unknown()};
wait_response({Pid, Ref}, Timeout) when ?FOUND(Pid) ->
    case '$await'(Pid, Ref, limit(Timeout)) of
        {reply, Reply} -> settle(Ref, {reply, Reply});
        {down, Reason} -> settle(Ref, {error, {Reason, Pid}});
        _ -> timeout
    end;
wait_response({Pid, Ref}, _) -> settle(Ref, {error, {noproc, Pid}}).

%% With no time to wait it only looks, which is a poll.
'$await'(Pid, Ref, Timeout) when ?IS(Timeout, 0), not ?UNKNOWN(Pid) ->
    receive
        {Ref, Reply} -> {reply, Reply};
        {'DOWN', Ref, _, _, Reason} -> {down, Reason}
    after 0 -> timeout
    end;
'$await'(Pid, Ref, Timeout) -> '$prim':await(Pid, Ref, Timeout).

wait_response(Ids, _, _) when ?UNKNOWN(Ids) -> '$prim':unknown();
wait_response(Ids, _, _) when map_size(Ids) =:= 0 -> no_request;
wait_response(Ids, Timeout, Delete) ->
    receive
        {Ref, _} = Reply when is_map_key(Ref, Ids) -> check_response(Reply, Ids, Delete);
        {'DOWN', Ref, _, _, _} = Down when is_map_key(Ref, Ids) -> check_response(Down, Ids, Delete)
    after limit(Timeout) -> timeout
    end.

receive_response(Id, Timeout) ->
    case wait_response(Id, Timeout) of
        timeout ->
            ?ABANDON(element(2, Id)),
            settle(element(2, Id), timeout);
        Response -> Response
    end.
receive_response(Ids, Timeout, Delete) ->
    Response = wait_response(Ids, Timeout, Delete),
    ?IF_CLOSED((?IS(Response, timeout) andalso [{?ABANDON(Ref), settle(Ref, ok)} || Ref <- maps:keys(Ids)]), ok),
    Response.

check_response(Message, {_, Ref}) ->
    case Message of
        {Ref, Reply} -> settle(Ref, {reply, Reply});
        {'DOWN', Ref, _, Server, Reason} -> {error, {Reason, Server}};
        _ -> no_reply
    end.

check_response(_, Ids, _) when ?UNKNOWN(Ids) -> '$prim':unknown();
check_response(_, Ids, _) when map_size(Ids) =:= 0 -> no_request;
check_response({Ref, _} = Reply, Ids, Delete) when is_map_key(Ref, Ids) ->
    collect(Reply, Ref, Ids, Delete);
check_response({'DOWN', Ref, _, _, _} = Down, Ids, Delete) when is_map_key(Ref, Ids) ->
    collect(Down, Ref, Ids, Delete);
check_response(_, _, _) -> no_reply.

collect(Message, Ref, Ids, Delete) ->
    #{Ref := {Id, Tag}} = Ids,
    Left = case Delete of false -> Ids; _ -> '$prim':map_remove(Ref, Ids) end,
    {check_response(Message, Id), Tag, Left}.

settle(Ref, Response) ->
    case '$prim':demonitor(Ref) of
        false -> receive {'DOWN', Ref, _, _, _} -> Response after 0 -> Response end;
        _ -> Response
    end.

limit(Timeout) when not ?UNKNOWN(Timeout), is_tuple(Timeout) -> 1;
limit(Timeout) -> Timeout.

reqids_new() -> #{}.
reqids_add({_, Ref} = Id, Tag, Ids) -> Ids#{Ref => {Id, Tag}}.
reqids_size(Ids) -> map_size(Ids).
reqids_to_list(Ids) -> maps:values(Ids).
