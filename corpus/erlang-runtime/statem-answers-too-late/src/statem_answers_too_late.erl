-module(statem_answers_too_late).
-export([main/0]).
-export([init/1, callback_mode/0, handle_event/4]).
main() ->
    Me = self(), {ok, P} = gen_statem:start(?MODULE, [], []),
    spawn(fun() -> Me ! {got, gen_statem:call(P, get, 50)} end),
    receive {got, X} -> X end.
callback_mode() -> handle_event_function.
init([]) -> {ok, idle, []}.
handle_event({call, F}, get, _, _) -> {keep_state_and_data, [{state_timeout, 300, F}]};
handle_event(state_timeout, F, _, _) -> {keep_state_and_data, [{reply, F, 1}]}.
