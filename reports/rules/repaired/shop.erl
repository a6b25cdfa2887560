-module(shop).
-behaviour(gen_server).
-export([main/0, init/1, handle_call/3, handle_cast/2]).

main() ->
    gen_server:start({local, orders}, shop, 10, []),
    gen_server:start({local, billing}, shop, 0, []),
    gen_server:call(orders, place).

init(Sum) -> {ok, Sum}.

handle_call(place, _From, Sum) ->
    {reply, gen_server:call(billing, {charge, Sum}), Sum};
handle_call({charge, Total}, _From, Sum) ->
    {reply, ok, Sum + Total}.

handle_cast(_, Sum) -> {noreply, Sum}.
