-module(sh_shard).
-behaviour(gen_server).

-export([start_link/1, store/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link(I) ->
    gen_server:start_link({local, name(I)}, ?MODULE, I, []).

store(I, K) ->
    gen_server:call(name(I), {store, K}).

name(I) ->
    list_to_atom("sh_shard_" ++ integer_to_list(I)).

init(I) ->
    {ok, {I, []}}.

handle_call({keep, K}, _, {I, L}) ->
    {reply, ok, {I, [K | L]}};
handle_call({store, K}, From, S = {I, L}) ->
    case erlang:phash2(K, 2) of
        I -> {reply, ok, {I, [K | L]}};
        J -> gen_server:cast(name(J), {keep, K, From}), {noreply, S}
    end.

handle_cast({keep, K, From}, {I, L}) ->
    gen_server:reply(From, ok), {noreply, {I, [K | L]}}.

handle_info(_Info, S) ->
    {noreply, S}.

