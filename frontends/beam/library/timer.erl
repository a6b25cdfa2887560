%% Timers. Each may fire at any time, or be cancelled first. Its delay matters only to a deadline.
-module(timer).
-include("library_model.hrl").

-export([start/0, sleep/1, send_after/2, send_after/3, send_interval/2, send_interval/3,
         apply_after/2, apply_after/3, apply_after/4, apply_interval/2, apply_interval/3,
         apply_interval/4, apply_repeatedly/2, apply_repeatedly/3, apply_repeatedly/4,
         exit_after/2, exit_after/3, kill_after/1, kill_after/2, cancel/1]).
-export([tc/1, tc/2, tc/3, tc/4, seconds/1, minutes/1, hours/1, hms/3]).

-server_loop([rest/0]).

start() -> ok.

%% Others may run at any point anyway, but a loop that sleeps and retries must yield to them.
sleep(Time) when ?IS(Time, infinity) -> rest();
sleep(Time) ->
    ?EXPECT(Time, (is_integer(Time) andalso Time >= 0)),
    receive after delay(Time) -> ok end.

delay(Time) when ?UNKNOWN(Time) -> Time + 1;
delay(Time) when is_atom(Time) -> 1;
delay(Time) -> Time.

%% Sleeping for good is deliberate, and so an idle wait.
rest() -> receive after infinity -> ok end.

send_after(Time, Message) -> send_after(Time, self(), Message).
send_after(Time, To, Message) ->
    Ref = '$prim':new_reference(),
    erlang:'$set_timer'(Time, To, gen:'$where'(To, Message), Message, Ref),
    {ok, {send_local, Ref}}.

send_interval(Time, Message) -> send_interval(Time, self(), Message).
send_interval(Time, To, Message) ->
    Pid = gen:'$where'(To, Message),
    Ref = '$prim':new_reference(),
    ?FOUND(Pid) andalso '$prim':send_later(Pid, Message, Ref, Time, true),
    {ok, {send_local, Ref}}.

apply_after(Time, Fun) -> apply_after(Time, Fun, []).
apply_after(Time, Fun, Args) -> once(Time, fun() -> apply(Fun, Args) end).
apply_after(Time, M, F, Args) -> once(Time, fun() -> apply(M, F, Args) end).

apply_interval(Time, Fun) -> apply_interval(Time, Fun, []).
apply_interval(Time, Fun, Args) -> repeat(Time, fun() -> apply(Fun, Args) end).
apply_interval(Time, M, F, Args) -> repeat(Time, fun() -> apply(M, F, Args) end).

apply_repeatedly(Time, Fun) -> apply_interval(Time, Fun).
apply_repeatedly(Time, Fun, Args) -> apply_interval(Time, Fun, Args).
apply_repeatedly(Time, M, F, Args) -> apply_interval(Time, M, F, Args).

exit_after(Time, Reason) -> exit_after(Time, self(), Reason).
exit_after(Time, Target, Reason) ->
    once(Time, fun() ->
        Pid = '$prim':locate(Target, undefined),
        ?FOUND(Pid) andalso exit(Pid, Reason)
    end).

kill_after(Time) -> exit_after(Time, self(), kill).
kill_after(Time, Target) -> exit_after(Time, Target, kill).

cancel(Timer) when ?UNKNOWN(Timer) -> {ok, cancel};
cancel({send_local, Ref}) ->
    '$prim':cancel_timer(Ref),
    {ok, cancel};
cancel({once, Pid}) ->
    '$prim':send(Pid, '$cancel'),
    {ok, cancel};
cancel(_) -> {error, badarg}.

once(Time, Fun) ->
    Delay = delay(Time),
    Pid = spawn(fun() -> receive '$cancel' -> ok after Delay -> Fun() end end),
    {ok, {once, Pid}}.

%% One process makes all the calls, each when the one before has returned, until its starter ends.
repeat(Time, Fun) ->
    {Owner, Delay} = {self(), delay(Time)},
    Pid = spawn(fun() -> tick(monitor(process, Owner), Delay, Fun) end),
    {ok, {once, Pid}}.

tick(Ref, Delay, Fun) ->
    receive
        '$cancel' -> ok;
        {'DOWN', Ref, _, _, _} -> ok
    after Delay ->
        catch Fun(),
        tick(Ref, Delay, Fun)
    end.

tc(Fun) -> {'$prim':unknown(), Fun()}.
tc(Fun, Unit) when not ?UNKNOWN(Unit), is_atom(Unit) -> tc(Fun);
tc(Fun, Args) -> {'$prim':unknown(), apply(Fun, Args)}.
tc(Fun, Args, Unit) when not ?UNKNOWN(Unit), is_atom(Unit) -> tc(Fun, Args);
tc(M, F, Args) -> {'$prim':unknown(), apply(M, F, Args)}.
tc(M, F, Args, _) -> tc(M, F, Args).

seconds(Count) -> Count * 1000.
minutes(Count) -> Count * 60000.
hours(Count) -> Count * 3600000.
hms(Hours, Minutes, Seconds) -> hours(Hours) + minutes(Minutes) + seconds(Seconds).
