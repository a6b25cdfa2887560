-module(tel_call).
-behaviour(gen_fsm).

-export([start_link/1, answer/1, hangup/1, seconds/1, ringing/2, ringing/3, talking/2, talking/3]).
-export([init/1, handle_event/3, handle_sync_event/4]).

start_link(No) ->
    gen_fsm:start_link(?MODULE, No, []).

answer(P) ->
    gen_fsm:send_event(P, answer).

hangup(P) ->
    gen_fsm:sync_send_event(P, hangup, infinity).

seconds(P) ->
    gen_fsm:sync_send_all_state_event(P, seconds).
init(No) ->
    {ok, ringing, {No, 0}}.

ringing(answer, {No, _}) ->
    {next_state, talking, {No, 60}}.

ringing(hangup, _, D) ->
    {stop, normal, ok, D}.

talking(answer, D) ->
    {next_state, talking, D}.

talking(hangup, _, D = {No, Secs}) ->
    {stop, normal, tel_billing:settle(No, Secs), D}.

handle_sync_event(seconds, _, N, D = {_, S}) ->
    {reply, S, N, D}.

handle_event(_E, N, D) ->
    {next_state, N, D}.

