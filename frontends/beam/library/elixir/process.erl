%% Process. Where OTP gives `undefined`, it gives `nil`.
-module('Elixir.Process').
-include("library_model.hrl").

-export([sleep/1, hibernate/3, spawn/2, spawn/4, send/3, send_after/3, send_after/4, cancel_timer/1,
         cancel_timer/2, read_timer/1, register/2, unregister/1, whereis/1, alias/0, alias/1, unalias/1,
         link/1, unlink/1, exit/2, monitor/1, monitor/2, demonitor/1, demonitor/2, flag/2, 'alive?'/1,
         info/1, info/2, group_leader/0, group_leader/2, set_label/1, get/0, get/1, get/2, get_keys/0,
         put/2, delete/1, '$or_nil'/1]).

sleep(Time) -> timer:sleep(Time).
hibernate(M, F, Args) -> erlang:hibernate(M, F, Args).

spawn(Fun, Options) -> erlang:spawn_opt(Fun, Options).
spawn(M, F, Args, Options) -> erlang:spawn_opt(M, F, Args, Options).

send(To, Message, Options) -> erlang:send(To, Message, Options).
send_after(To, Message, Time) -> erlang:send_after(Time, To, Message).
send_after(To, Message, Time, Options) -> erlang:send_after(Time, To, Message, Options).
cancel_timer(Ref) -> erlang:cancel_timer(Ref).
cancel_timer(Ref, Options) -> erlang:cancel_timer(Ref, Options).
read_timer(_) -> ?UNMODELLED.

register(Pid, Name) -> erlang:register(Name, Pid).
unregister(Name) -> erlang:unregister(Name).
whereis(Name) -> '$or_nil'(erlang:whereis(Name)).
alias() -> erlang:alias().
alias(Options) -> erlang:alias(Options).
unalias(Alias) -> erlang:unalias(Alias).

link(Pid) -> erlang:link(Pid).
unlink(Pid) -> erlang:unlink(Pid).
exit(Pid, Reason) -> erlang:exit(Pid, Reason).
monitor(Item) -> erlang:monitor(process, Item).
monitor(Item, Options) -> erlang:monitor(process, Item, Options).
demonitor(Ref) -> erlang:demonitor(Ref).
demonitor(Ref, Options) -> erlang:demonitor(Ref, Options).
flag(Flag, Value) -> erlang:process_flag(Flag, Value).
'alive?'(Pid) -> erlang:is_process_alive(Pid).
info(Pid) -> '$or_nil'(erlang:process_info(Pid)).
info(Pid, Item) -> '$or_nil'(erlang:process_info(Pid, Item)).

group_leader() -> erlang:group_leader().
group_leader(Pid, Leader) -> erlang:group_leader(Leader, Pid).
set_label(_) -> ok.

get() -> erlang:get().
get(Key) -> get(Key, nil).
get(Key, Default) ->
    ?LINEAGE(Key),
    case '$prim':local_get(Key) of
        {ok, Value} -> Value;
        error -> Default
    end.
get_keys() -> erlang:get_keys().
put(Key, Value) ->
    Old = get(Key, nil),
    '$prim':local_put(Key, Value),
    Old.
delete(Key) ->
    Old = get(Key, nil),
    '$prim':local_delete(Key),
    Old.

'$or_nil'(Value) when ?UNKNOWN(Value) -> Value;
'$or_nil'(undefined) -> nil;
'$or_nil'(Value) -> Value.
