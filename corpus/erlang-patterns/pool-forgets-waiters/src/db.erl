-module(db).

-export([query/1]).

query(Q) ->
    C = gen_server:call(db_pool, checkout, infinity),
    try timer:sleep(20), {C, Q}
    after gen_server:cast(db_pool, {checkin, C})
    end.

