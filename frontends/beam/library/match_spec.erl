%% Match patterns and match specifications, applied to a list of rows.
-module('$match_spec').
-include("library_model.hrl").

-export([filter/2, run/2, accepted/2]).

%% The variables that are understood, in the order in which '$$' lists them.
-define(VARIABLES, ['$0', '$1', '$2', '$3', '$4', '$5', '$6', '$7', '$8', '$9']).
-define(IS_VARIABLE(Term),
        (Term =:= '$0' orelse Term =:= '$1' orelse Term =:= '$2' orelse Term =:= '$3' orelse
         Term =:= '$4' orelse Term =:= '$5' orelse Term =:= '$6' orelse Term =:= '$7' orelse
         Term =:= '$8' orelse Term =:= '$9')).

filter(_, Rows) when ?UNKNOWN(Rows) -> '$prim':unknown();
filter(Pattern, Rows) -> [Row || Row <- Rows, bind(Pattern, Row, #{}) =/= false].

run(Spec, Rows) when ?UNKNOWN(Spec); ?UNKNOWN(Rows) -> '$prim':unknown();
run(Spec, Rows) -> [Result || Row <- Rows, Result <- results(Spec, Row)].

%% The rows for which the specification gives true.
accepted(Spec, Rows) when ?UNKNOWN(Spec); ?UNKNOWN(Rows) -> '$prim':unknown();
accepted(Spec, Rows) -> [Row || Row <- Rows, results(Spec, Row) =:= [true]].

results([], _) -> [];
results([{Pattern, Guards, Body} | Clauses], Row) ->
    Bindings = bind(Pattern, Row, #{}),
    case Bindings =/= false andalso holds(Guards, Row, Bindings) of
        true -> [evaluate(lists:last(Body), Row, Bindings)];
        false -> results(Clauses, Row)
    end.

holds(Guards, _, _) when ?UNKNOWN(Guards) -> '$prim':unknown();
holds([], _, _) -> true;
holds([Guard | Guards], Row, Bindings) ->
    evaluate(Guard, Row, Bindings) =:= true andalso holds(Guards, Row, Bindings).

%% An unknown in a pattern is taken to be data, never a wildcard.
bind(_, _, false) -> false;
bind(Pattern, Value, Bindings) when ?UNKNOWN(Pattern) -> Pattern =:= Value andalso Bindings;
bind('_', _, Bindings) -> Bindings;
bind(Variable, Value, Bindings) when ?IS_VARIABLE(Variable) ->
    case Bindings of
        #{Variable := Earlier} -> Earlier =:= Value andalso Bindings;
        _ -> Bindings#{Variable => Value}
    end;
bind(Pattern, Value, Bindings) when is_tuple(Pattern), tuple_size(Pattern) =:= tuple_size(Value) ->
    bind(tuple_to_list(Pattern), tuple_to_list(Value), Bindings);
bind([Pattern | Patterns], [Value | Values], Bindings) ->
    bind(Patterns, Values, bind(Pattern, Value, Bindings));
bind(Pattern, Value, Bindings) when is_map(Pattern), is_map(Value) ->
    Bind = fun(Key, Part, Bound) ->
        is_map_key(Key, Value) andalso bind(Part, map_get(Key, Value), Bound)
    end,
    maps:fold(Bind, Bindings, Pattern);
bind(Pattern, Value, Bindings) -> Pattern =:= Value andalso Bindings.

evaluate(Term, _, _) when ?UNKNOWN(Term) -> Term;
evaluate('$_', Row, _) -> Row;
evaluate('$$', _, Bindings) -> [map_get(Name, Bindings) || Name <- ?VARIABLES, is_map_key(Name, Bindings)];
evaluate(Variable, _, Bindings) when ?IS_VARIABLE(Variable) ->
    maps:get(Variable, Bindings, '$prim':unknown());
evaluate({const, Value}, _, _) -> Value;
evaluate({Tuple}, Row, Bindings) when is_tuple(Tuple) ->
    list_to_tuple(evaluate(tuple_to_list(Tuple), Row, Bindings));
evaluate({Operator, Left, Right}, Row, Bindings) ->
    operate(Operator, evaluate(Left, Row, Bindings), evaluate(Right, Row, Bindings));
evaluate(Call, _, _) when is_tuple(Call) -> '$prim':unknown();
evaluate([Head | Tail], Row, Bindings) ->
    [evaluate(Head, Row, Bindings) | evaluate(Tail, Row, Bindings)];
evaluate(Constant, _, _) -> Constant.

operate(Operator, A, B) when Operator =:= '=:='; Operator =:= '==' -> A =:= B;
operate(Operator, A, B) when Operator =:= '=/='; Operator =:= '/=' -> A =/= B;
operate(Operator, A, B) when Operator =:= 'andalso'; Operator =:= 'and' -> A =:= true andalso B;
operate(Operator, A, B) when Operator =:= 'orelse'; Operator =:= 'or' -> A =:= true orelse B;
operate('<', A, B) -> A < B;
operate('>', A, B) -> A > B;
operate('=<', A, B) -> A =< B;
operate('>=', A, B) -> A >= B;
operate(_, _, _) -> '$prim':unknown().
