-module(tickets).
-behaviour(gen_server).
-export([start_link/0, take/0, init/1, handle_call/3, handle_cast/2]).

start_link() -> gen_server:start_link({local, tickets}, tickets, [first], []).
take() -> gen_server:call(tickets, take).

init(Free) -> {ok, Free}.
handle_call(take, _, [Ticket | Free]) -> {reply, {ok, Ticket}, Free};
handle_call(take, _, []) -> {reply, sold_out, []}.
handle_cast(_, Free) -> {noreply, Free}.
