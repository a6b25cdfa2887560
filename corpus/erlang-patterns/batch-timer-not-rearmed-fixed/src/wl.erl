-module(wl).

-export([append/1]).

append(Rec) ->
    gen_server:call(wl_writer, {append, term_to_binary(Rec)}, infinity).
