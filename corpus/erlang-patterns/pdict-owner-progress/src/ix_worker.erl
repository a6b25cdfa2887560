-module(ix_worker).
-behaviour(gen_server).

-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

init(Opts) ->
    ix_ctx:attach(proplists:get_value(owner, Opts)), {ok, []}.

handle_call({index, Docs}, _, S) ->
    ix_ctx:progress(length(Docs)), {reply, ok, Docs ++ S}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

