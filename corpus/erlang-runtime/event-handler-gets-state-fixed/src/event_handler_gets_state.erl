-module(event_handler_gets_state).
-export([main/0]).
-export([init/1, handle_event/2, handle_call/2]).
main() ->
    Me = self(), {ok, M} = gen_event:start(), gen_event:add_handler(M, ?MODULE, Me),
    sys:replace_state(M, fun({Mod, Id, _}) -> {Mod, Id, Me} end),
    gen_event:notify(M, x),
    receive seen -> ok end.
init(P) -> {ok, P}.
handle_event(_, P) -> P ! seen, {ok, P}.
handle_call(_, P) -> {ok, ok, P}.
