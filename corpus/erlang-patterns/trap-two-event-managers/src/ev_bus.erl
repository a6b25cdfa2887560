-module(ev_bus).

-export([start/0, emit/1, seen/0]).

start() ->
    lists:foreach(fun({Name, Up}) ->
        {ok, _} = gen_event:start_link({local, Name}),
        ok = gen_event:add_handler(Name, ev_relay, #{up => Up, last => none})
    end, [{ev_root, none}, {ev_local, ev_root}]).

emit(E) ->
    gen_event:sync_notify(ev_local, E).

seen() ->
    gen_event:call(ev_root, ev_relay, last).

