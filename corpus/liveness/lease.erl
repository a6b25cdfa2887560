%% A server lends one thing to two borrowers, and refuses while it is lent. A retry may always be too early.
%%
%% safe: --ltl [] (sent(borrower#1, take) -> <> received(borrower#1, take))
%% safe: --ltl [] (at(borrower#1, take) -> <> !at(borrower#1, take))
%% safe: --fairness none --ltl [] !(at(borrower#1, use) && at(borrower#2, use))
%% safe: --ltl [] <> at(borrower, use)
%% violated: --ltl <> at(borrower#1, use)
%% safe: --ltl [] <> at(lease, handle_call)
%% violated: --ltl [] !received(borrower, busy)
%% safe: --ltl [] !done(desk)
-module(lease).
-behaviour(gen_server).
-export([main/0, init/1, handle_call/3, handle_cast/2]).

main() ->
    {ok, _} = gen_server:start({local, desk}, ?MODULE, [], []),
    [spawn(fun borrower/0) || _ <- [1, 2]],
    ok.

borrower() ->
    case take() of
        granted ->
            use(),
            gen_server:call(desk, give_back, infinity);
        busy ->
            ok
    end,
    borrower().

take() -> gen_server:call(desk, take, infinity).

use() -> ok.

init([]) -> {ok, free}.

handle_call(take, _From, free) -> {reply, granted, lent};
handle_call(take, _From, lent) -> {reply, busy, lent};
handle_call(give_back, _From, lent) -> {reply, ok, free}.

handle_cast(_Request, State) -> {noreply, State}.
