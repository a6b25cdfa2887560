%% Two clients ask a server for ever. Each is answered if messages in transit arrive.
%%
%% safe: --ltl [] (sent(client#1, ping) -> <> received(client#1, pong))
%% violated: --fairness justice --ltl [] (sent(client#1, ping) -> <> received(client#1, pong))
%% safe: --fairness justice --ltl [] <> received(server, ping)
%% safe: --ltl [] (at(client#2, echo:ask/1) -> <> !at(client#2, echo:ask/1))
%% safe: --ltl <> done(main)
%% violated: --ltl <> done(server)
%% violated: --ltl [] !(at(client#1, ask) && at(client#2, ask))
-module(echo).
-export([main/0]).

main() ->
    Server = spawn(fun server/0),
    spawn(fun() -> client(Server) end),
    spawn(fun() -> client(Server) end),
    ok.

server() ->
    receive
        {ping, From} -> From ! pong
    end,
    server().

client(Server) ->
    ask(Server),
    client(Server).

ask(Server) ->
    Server ! {ping, self()},
    receive
        pong -> ok
    end.
