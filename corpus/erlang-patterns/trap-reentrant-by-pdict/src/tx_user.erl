-module(tx_user).

-export([rename/1, touch/1]).

rename(U) ->
    tx_srv:run(fun() -> touch(U), tx_srv:depth() end).

touch(U) ->
    tx_srv:run(fun() -> {touched, U} end).

