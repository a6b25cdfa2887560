-module(bk_teller).

-export([pay/3, payroll/2]).

pay(A, A, _) ->
    {error, same_account};
pay(A, B, N) when is_integer(N), N > 0 ->
    gen_server:call({global, {account, A}}, {transfer, B, N}).

payroll(From, Staff) ->
    [pay(From, To, N) || {To, N} <- Staff].

