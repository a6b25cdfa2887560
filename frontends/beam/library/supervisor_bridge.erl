%% A supervisor's stand-in for one process that does not follow OTP's conventions.
-module(supervisor_bridge).
-include("library_model.hrl").

-export([start_link/2, start_link/3]).

-server_loop([loop/4]).

-callback init(term()) -> term().
-callback terminate(term(), term()) -> term().

start_link(Mod, Args) -> start_link(anonymous, Mod, Args).
start_link(Name, Mod, Args) ->
    gen:'$start'(link, Name, [], fun(Parent) -> initialize(Parent, Name, Mod, Args) end).

initialize(Parent, Name, Mod, Args) ->
    '$prim':trap('EXIT'),
    {Child, State} =
        case Mod:init(Args) of
            Result when ?UNKNOWN(Result) -> {'$prim':unknown(), '$prim':unknown()};
            {ok, Pid, Initial} -> {Pid, Initial};
            {error, Reason} -> gen:'$fail'(Name, Reason);
            Result -> gen:'$refuse'(Name, Result)
        end,
    link(Child),
    proc_lib:init_ack({ok, self()}),
    loop(Parent, Mod, Child, State).

loop(Parent, Mod, Child, State) ->
    receive
        Message when ?UNKNOWN(Message) -> ok;
        {'$gen_call', From, Request} when ?IS(Request, which_children) ->
            gen:reply(From, [{undefined, Child, worker, [Mod]}]);
        {'$gen_call', From, _} -> gen:reply(From, '$prim':unknown());
        {system, _, {terminate, Reason}} -> terminate(Reason, Mod, State);
        {system, From, Request} -> sys:'$answer'(Request, From, {supervisor, none, Parent}, '$prim':unknown());
        {'EXIT', Pid, Reason} when ?IS(Pid, Parent); ?IS(Child, Pid) -> terminate(Reason, Mod, State);
        _ -> ok
    end,
    loop(Parent, Mod, Child, State).

terminate(Reason, Mod, State) ->
    Mod:terminate(Reason, State),
    exit(Reason).
