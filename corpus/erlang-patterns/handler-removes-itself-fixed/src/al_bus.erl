-module(al_bus).

-export([start_link/0, subscribe/1, unsubscribe/1, raise/1]).

start_link() ->
    gen_event:start_link({local, ?MODULE}).

subscribe(Quota) ->
    gen_event:add_handler(?MODULE, al_pager, [Quota]).

unsubscribe(H) ->
    gen_event:delete_handler(?MODULE, H, done).
raise(A) ->
    gen_event:sync_notify(?MODULE, {alarm, A}).

