-module(bk_account).
-behaviour(gen_server).

-export([open/1, balance/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-record(acc, {id, balance = 1000, log = []}).

open(Id) ->
    gen_server:start(name(Id), ?MODULE, Id, []).

balance(Id) ->
    gen_server:call(name(Id), balance).

name(Id) ->
    {global, {account, Id}}.

init(Id) ->
    {ok, #acc{id = Id}}.

handle_call(balance, _, S) ->
    {reply, S#acc.balance, S};
handle_call({credit, N}, _, S) ->
    {reply, ok, credit(N, S)};
handle_call({transfer, _, N}, _, S = #acc{balance = B}) when N > B ->
    {reply, {error, funds}, S};
handle_call({transfer, To, N}, _, S) ->
    ok = gen_server:cast(name(To), {credit, N}),
    {reply, ok, credit(-N, S)}.

handle_cast({credit, N}, S) ->
    {noreply, credit(N, S)}.

credit(N, S = #acc{balance = B, log = L}) ->
    S#acc{balance = B + N, log = [N | L]}.

handle_info(_Info, S) ->
    {noreply, S}.

