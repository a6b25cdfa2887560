-module(mailer_app).
-behaviour(application).

-export([shutdown/0]).
-export([start/2, stop/1]).

shutdown() ->
    application:stop(mailer).

start(_, _) ->
    mailer_sup:start_link().

stop(_) ->
    spawn(fun release_deps/0),
    ok.

release_deps() ->
    lists:foreach(fun(A) ->
        application:stop(A)
    end, [inets, ssl]).

