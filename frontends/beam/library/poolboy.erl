%% A pool of workers. One is started with the pool, and the others when they are needed. A pool of
%% more than two, or of unknown size, is never exhausted.
-module(poolboy).
-behaviour(gen_server).
-include("library_model.hrl").

-export([start/1, start/2, start_link/1, start_link/2, stop/1, child_spec/2, child_spec/3,
         child_spec/4, checkout/1, checkout/2, checkout/3, checkin/2, transaction/2, transaction/3,
         status/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

%% Spare is the number of workers that it may still start, or many.
-record(pool, {module, args, free, spare, lent = [], waiting = []}).

start(Pool) -> start(Pool, Pool).
start(Pool, Args) ->
    case '$options':value(name, Pool, undefined) of
        undefined -> gen_server:start(poolboy, {Pool, Args}, []);
        Name -> gen_server:start(Name, poolboy, {Pool, Args}, [])
    end.

start_link(Pool) -> start_link(Pool, Pool).
start_link(Pool, Args) ->
    case '$options':value(name, Pool, undefined) of
        undefined -> gen_server:start_link(poolboy, {Pool, Args}, []);
        Name -> gen_server:start_link(Name, poolboy, {Pool, Args}, [])
    end.

stop(Pool) -> gen_server:call(Pool, stop_pool).

child_spec(Id, Pool) -> child_spec(Id, Pool, []).
child_spec(Id, Pool, Args) -> {Id, {poolboy, start_link, [Pool, Args]}, permanent, 5000, worker, [poolboy]}.
child_spec(Id, Pool, Args, _) -> child_spec(Id, Pool, Args).

checkout(Pool) -> checkout(Pool, true).
checkout(Pool, Block) -> checkout(Pool, Block, 5000).
checkout(Pool, Block, Timeout) -> gen_server:call(Pool, {checkout, Block}, Timeout).

checkin(Pool, Worker) -> gen_server:cast(Pool, {checkin, Worker}).

transaction(Pool, Fun) -> transaction(Pool, Fun, 5000).
transaction(Pool, Fun, Timeout) ->
    Worker = checkout(Pool, true, Timeout),
    try Fun(Worker) after checkin(Pool, Worker) end.

status(Pool) -> gen_server:call(Pool, pool_status).

init({Options, Args}) ->
    Size = '$options':value(size, Options, 5),
    Overflow = '$options':value(max_overflow, Options, 10),
    Spare =
        if
            ?UNKNOWN(Size); ?UNKNOWN(Overflow); Size + Overflow > 2; Size + Overflow < 1 -> ?CUT, many;
            true -> Size + Overflow - 1
        end,
    Pool = #pool{module = '$options':value(worker_module, Options, '$prim':unknown()), args = Args, spare = Spare},
    {ok, Pool#pool{free = [new_worker(Pool)]}}.

new_worker(#pool{module = Mod, args = Args}) ->
    case Mod:start_link(Args) of
        Result when ?UNKNOWN(Result) -> '$prim':unknown();
        {ok, Worker} -> Worker
    end.

handle_call({checkout, _}, From, #pool{free = [Worker | Free]} = Pool) ->
    {reply, Worker, lend(Worker, From, Pool#pool{free = Free})};
handle_call({checkout, _}, _, #pool{spare = many} = Pool) -> {reply, new_worker(Pool), Pool};
handle_call({checkout, _}, From, #pool{spare = 1} = Pool) ->
    Worker = new_worker(Pool),
    {reply, Worker, lend(Worker, From, Pool#pool{spare = 0})};
handle_call({checkout, Block}, _, Pool) when ?IS(Block, false) -> {reply, full, Pool};
handle_call({checkout, _}, From, #pool{waiting = Waiting} = Pool) ->
    {noreply, Pool#pool{waiting = Waiting ++ [From]}};
handle_call(stop_pool, _, Pool) -> {stop, normal, ok, Pool};
handle_call(_, _, Pool) -> {reply, '$prim':unknown(), Pool}.

handle_cast({checkin, Worker}, #pool{lent = Lent} = Pool) ->
    [demonitor(Ref, [flush]) || {Ref, Own} <- Lent, ?IS(Own, Worker)],
    {noreply, pass_on(Worker, Pool#pool{lent = [Loan || {_, Own} = Loan <- Lent, not ?IS(Own, Worker)]})};
handle_cast(_, Pool) -> {noreply, Pool}.

%% A borrower that ends gives its worker back.
handle_info(Info, Pool) when ?UNKNOWN(Info) -> {noreply, Pool};
handle_info({'DOWN', Ref, _, _, _}, #pool{lent = Lent} = Pool) ->
    case lists:keytake(Ref, 1, Lent) of
        {value, {_, Worker}, Rest} -> {noreply, pass_on(Worker, Pool#pool{lent = Rest})};
        false -> {noreply, Pool}
    end;
handle_info(_, Pool) -> {noreply, Pool}.

lend(_, _, #pool{spare = many} = Pool) -> Pool;
lend(Worker, {Borrower, _}, #pool{lent = Lent} = Pool) ->
    Pool#pool{lent = [{monitor(process, Borrower), Worker} | Lent]}.

pass_on(Worker, #pool{waiting = [From | Waiting]} = Pool) ->
    gen:reply(From, Worker),
    lend(Worker, From, Pool#pool{waiting = Waiting});
pass_on(Worker, #pool{free = Free} = Pool) -> Pool#pool{free = [Worker | Free]}.
