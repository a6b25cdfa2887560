-module(ls_acceptor).

-export([init/1]).

init(Parent) ->
    Opts = receive {configure, Parent, O} -> O end,
    proc_lib:init_ack(Parent, {ok, self()}),
    loop(Parent, Opts).

loop(Parent, Opts) ->
    receive
        {system, From, Req} -> sys:handle_system_msg(Req, From, Parent, ?MODULE, [], Opts);
        {configure, Parent, O} -> loop(Parent, O)
    end.

