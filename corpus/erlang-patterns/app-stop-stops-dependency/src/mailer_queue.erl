-module(mailer_queue).
-behaviour(gen_server).

-export([start_link/0, push/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

push(M) ->
    gen_server:call(?MODULE, {push, M}).

init([]) ->
    {ok, {application:get_env(mailer, relay, none), queue:new()}}.

handle_call({push, M}, _, {R, Q}) ->
    {reply, ok, {R, queue:in(M, Q)}}.

handle_cast(_Msg, S) ->
    {noreply, S}.

handle_info(_Info, S) ->
    {noreply, S}.

