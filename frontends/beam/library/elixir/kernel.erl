%% The functions of Kernel that are not those of `erlang`.
-module('Elixir.Kernel').
-include("library_model.hrl").

-export([struct/1, struct/2, 'struct!'/1, 'struct!'/2, '+'/2, '-'/2, '*'/2, apply/2, apply/3, exit/1,
         throw/1, self/0, send/2, spawn/1, spawn/3, spawn_link/1, spawn_link/3, spawn_monitor/1,
         spawn_monitor/3, make_ref/0, to_charlist/1, get_in/2, put_in/3, update_in/3,
         get_and_update_in/3, pop_in/2, '$exception'/1, '$exception'/2, '$failure'/1, '$may_fail'/1,
         '$has_keys'/1, '$is_plain_text'/1]).

struct(Struct) -> struct(Struct, []).
struct(Struct, Fields) when ?UNKNOWN(Struct) -> '$prim':opaque(struct, Struct, Fields);
struct(Mod, Fields) when is_atom(Mod) -> struct('$prim':map_put('__struct__', Mod, '$prim':opaque(Mod)), Fields);
struct(#{'__struct__' := Mod} = Struct, Fields) ->
    '$prim':map_put('__struct__', Mod, 'Elixir.Enum':into(Fields, Struct)).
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

%% Before a call that raises if the outside world refuses it.
'$may_fail'(Mod) ->
    case '$prim':unknown() of
        error -> erlang:error('$failure'(Mod));
        _ -> ok
    end.

%% Before `Subject.name`, which is a call if the subject is a module.
'$has_keys'(Subject) -> ?IF_CLOSED(?UNKNOWN(Subject) orelse not is_atom(Subject) orelse Subject =:= nil orelse ?GAP, ok).

%% Before `to_string`, which runs a struct's implementation of String.Chars.
'$is_plain_text'(Value) -> ?IF_CLOSED(?UNKNOWN(Value) orelse not is_map(Value) orelse ?GAP, ok).
