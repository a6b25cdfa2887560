%% The functions of Kernel that are not those of `erlang`.
-module('Elixir.Kernel').
-include("library_model.hrl").

-export([struct/1, struct/2, 'struct!'/1, 'struct!'/2, '+'/2, '-'/2, '*'/2, apply/2, apply/3, exit/1,
         throw/1, self/0, send/2, spawn/1, spawn/3, spawn_link/1, spawn_link/3, spawn_monitor/1,
         spawn_monitor/3, make_ref/0, to_charlist/1, get_in/2, put_in/3, update_in/3,
         get_and_update_in/3, pop_in/2, '$exception'/1, '$exception'/2, '$failure'/1, '$may_fail'/2,
         '$text'/1]).
-ifdef(INSPECT).
-export([inspect/1, inspect/2, '$inspect'/1]).
-endif.

struct(Struct) -> struct(Struct, []).
struct(Struct, Fields) when ?UNKNOWN(Struct) -> '$prim':opaque(struct, Struct, Fields);
struct(Mod, Fields) when is_atom(Mod) -> struct('$prim':map_put('__struct__', Mod, '$prim':opaque(Mod)), Fields);
struct(#{'__struct__' := Mod} = Struct, Fields) ->
    '$prim':map_put('__struct__', Mod, 'Elixir.Enum':'$into_map'(Fields, Struct)).
'struct!'(Struct) -> struct(Struct).
'struct!'(Struct, Fields) when not ?UNKNOWN(Struct), is_map(Struct) ->
    ?EXPECT(Fields, 'Elixir.Enum':'all?'(Fields, fun({Key, _}) -> is_map_key(Key, Struct) end)),
    struct(Struct, Fields);
'struct!'(Struct, Fields) -> struct(Struct, Fields).

%% The frontend inlines these. They are defined for calls by a computed name.
'+'(A, B) -> A + B.
'-'(A, B) -> A - B.
'*'(A, B) -> A * B.
apply(Fun, Args) -> erlang:apply(Fun, Args).
apply(M, F, Args) -> erlang:apply(M, F, Args).
exit(Reason) -> erlang:exit(Reason).
throw(Value) -> erlang:throw(Value).
self() -> erlang:self().
send(To, Message) -> erlang:send(To, Message).
spawn(Fun) -> erlang:spawn(Fun).
spawn(M, F, Args) -> erlang:spawn(M, F, Args).
spawn_link(Fun) -> erlang:spawn_link(Fun).
spawn_link(M, F, Args) -> erlang:spawn_link(M, F, Args).
spawn_monitor(Fun) -> erlang:spawn_monitor(Fun).
spawn_monitor(M, F, Args) -> erlang:spawn_monitor(M, F, Args).
make_ref() -> erlang:make_ref().

to_charlist(Value) -> '$prim':to_text(Value).

get_in(Data, Keys) when ?UNKNOWN(Keys) -> '$prim':opaque(get_in, Data, Keys);
get_in(Data, [Key | Keys]) -> get_in('Elixir.Access':'$get'(Data, Key), Keys);
get_in(Data, []) -> Data.

put_in(Data, Keys, _) when ?UNKNOWN(Keys) -> '$prim':opaque(put_in, Data, Keys);
put_in(_, [], Value) -> Value;
put_in(Data, [Key], Value) when not ?UNKNOWN(Key), not is_function(Key) -> 'Elixir.Access':'$put'(Data, Key, Value);
put_in(Data, [Key | Keys], Value) ->
    'Elixir.Access':'$put'(Data, Key, put_in('Elixir.Access':'$get'(Data, Key), Keys, Value)).

update_in(Data, Keys, Fun) -> put_in(Data, Keys, Fun(get_in(Data, Keys))).

get_and_update_in(Data, Keys, Fun) ->
    case Fun(get_in(Data, Keys)) of
        {Result, New} -> {Result, put_in(Data, Keys, New)};
        pop -> pop_in(Data, Keys)
    end.

pop_in(Data, Keys) when ?UNKNOWN(Keys) -> {'$prim':unknown(), '$prim':opaque(pop_in, Data, Keys)};
pop_in(Data, [Key]) -> 'Elixir.Access':pop(Data, Key);
pop_in(Data, [Key | Keys]) ->
    case 'Elixir.Access':'$get'(Data, Key) of
        Inner when ?IS(Inner, nil) -> {nil, Data};
        Inner ->
            {Result, New} = pop_in(Inner, Keys),
            {Result, 'Elixir.Access':'$put'(Data, Key, New)}
    end.

%% What `raise` raises for operands that are not written out.
'$exception'(Exception) when ?UNKNOWN(Exception); is_map(Exception) -> Exception;
'$exception'(Mod) when is_atom(Mod) -> '$exception'(Mod, []);
'$exception'(Message) -> #{'__struct__' => 'Elixir.RuntimeError', '__exception__' => true, message => Message}.
'$exception'(Mod, _) -> ?GAP, '$failure'(Mod).

'$failure'(Mod) -> '$prim':map_merge('$prim':opaque(Mod), #{'__struct__' => Mod, '__exception__' => true}).

%% Before a call that may raise. Its outcome is `any` unless its arguments decide it.
'$may_fail'(Mod, Outcome) when ?IS(Outcome, any) -> '$may_fail'(Mod, '$prim':unknown());
'$may_fail'(Mod, error) -> erlang:error('$failure'(Mod));
'$may_fail'(_, _) -> ok.

%% What String.Chars makes of a struct. Anything else stays as it is.
'$text'(Value) when ?UNKNOWN(Value) -> Value;
'$text'(#{'__struct__' := Kind} = Struct) when not ?UNKNOWN(Kind) -> ?OF_STRUCT(to_string(Struct), ?UNMODELLED);
'$text'(Value) -> Value.

-ifdef(INSPECT).
inspect(Value) -> inspect(Value, []).
inspect(Value, Options) ->
    '$inspect'(Value),
    ?IF_CLOSED('$prim':unmodelled(), '$prim':opaque(inspect, Value, Options)).

%% Runs the implementations of Inspect for the structs in a value. What one of them raises is only shown.
'$inspect'(Value) when ?UNKNOWN(Value) -> ok;
'$inspect'([Item | Items]) ->
    '$inspect'(Item),
    '$inspect'(Items);
'$inspect'(Tuple) when is_tuple(Tuple) -> '$inspect'(tuple_to_list(Tuple));
'$inspect'(#{'__struct__' := Kind} = Struct) when not ?UNKNOWN(Kind) ->
    try
        ?OF_STRUCT(inspect(Struct, '$prim':unknown()), '$inspect'('$prim':map_to_list(Struct)))
    catch
        error:_ -> ok
    end;
'$inspect'(Map) when is_map(Map) -> '$inspect'('$prim':map_to_list(Map));
'$inspect'(_) -> ok.
-endif.
