-module(sf_origin).

-export([load/1]).

load(K) ->
    timer:sleep(50), {value, K}.

