%% Stopping the node, which returns at once.
-module(init).
-include("library_model.hrl").

-ifdef(CLOSED).
-export([stop/0, stop/1]).

stop() ->
    %% Running applications would be stopped first, and may hang there.
    Controller = '$prim':locate(application_controller, undefined),
    ?IS(Controller, undefined) orelse ?GAP,
    spawn(fun erlang:halt/0),
    ok.
stop(_) -> stop().
-endif.
