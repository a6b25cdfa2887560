-module(application_env_from_term).
-export([main/0]).
main() ->
    Me = self(),
    application:load({application, shop, [{env, [{workers, 1}]}]}),
    {ok, N} = application:get_env(shop, workers),
    [spawn(fun() -> Me ! {done, I} end) || I <- lists:seq(1, N)],
    receive {done, 2} -> ok end.
