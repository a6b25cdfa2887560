%% A worker drops a job that comes after it was told to stop, and the two senders race.
%%
%% violated: --ltl [] (sent(main, job) -> <> received(main, finished))
%% safe: --ltl [] (received(worker, job) -> <> received(main, finished))
%% safe: --ltl <> done(worker)
%% violated: --ltl <> done(main)
%% safe: --fairness none --ltl !done(worker) W received(worker, stop)
%% safe: --ltl <> done(janitor)
-module(dropped_job).
-export([main/0]).

main() ->
    Worker = spawn(fun worker/0),
    spawn(fun() -> janitor(Worker) end),
    Worker ! {job, self()},
    receive
        finished -> ok
    end.

janitor(Worker) -> Worker ! stop.

worker() ->
    receive
        {job, From} ->
            From ! finished,
            worker();
        stop ->
            ok
    end.
