%% The server thinks for 3 s, and the client would wait for 4.
%% safe: --timed --ltl <> (received(main, reply) && clock <= 5000)
%% violated: --timed --ltl <> (received(main, reply) && clock <= 2000)
%% violated: --ltl <> received(main, reply)
-module(slow_reply).
-export([main/0]).

main() ->
    Client = self(),
    spawn(fun() -> timer:sleep(3000), Client ! reply end),
    receive
        reply -> answered
    after 4000 -> gave_up
    end.
