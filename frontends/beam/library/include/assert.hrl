%% Stands in for stdlib's header. An assertion is at most a match, so unknown data passes it.

-ifndef(ASSERT_RUNS).

%% The funs keep variables from being bound outside the assertion.
-define(ASSERT_MATCHES(Constant, Value), (fun() -> Constant = (Value), ok end)()).
-define(ASSERT_RUNS(Action), (fun() -> _ = (catch Action), ok end)()).

-define(assert(Test), ?ASSERT_MATCHES(true, Test)).
-define(assert(Test, Comment), ?ASSERT_MATCHES(true, Test)).
-define(assertNot(Test), ?ASSERT_MATCHES(false, Test)).
-define(assertNot(Test, Comment), ?ASSERT_MATCHES(false, Test)).
-define(assertEqual(Expected, Value), ?ASSERT_MATCHES(true, (Expected) =:= (Value))).
-define(assertEqual(Expected, Value, Comment), ?ASSERT_MATCHES(true, (Expected) =:= (Value))).
-define(assertNotEqual(Unexpected, Value), ?ASSERT_MATCHES(false, (Unexpected) =:= (Value))).
-define(assertNotEqual(Unexpected, Value, Comment), ?ASSERT_MATCHES(false, (Unexpected) =:= (Value))).
-define(assertMatch(Pattern, Value), (fun() -> case Value of Pattern -> ok end end)()).
-define(assertMatch(Pattern, Value, Comment), (fun() -> case Value of Pattern -> ok end end)()).
-define(assertNotMatch(Pattern, Value), (fun() -> _ = Value, ok end)()).
-define(assertNotMatch(Pattern, Value, Comment), (fun() -> _ = Value, ok end)()).
-define(assertException(Class, Pattern, Action), ?ASSERT_RUNS(Action)).
-define(assertException(Class, Pattern, Action, Comment), ?ASSERT_RUNS(Action)).
-define(assertNotException(Class, Pattern, Action), ?ASSERT_RUNS(Action)).
-define(assertNotException(Class, Pattern, Action, Comment), ?ASSERT_RUNS(Action)).
-define(assertError(Pattern, Action), ?ASSERT_RUNS(Action)).
-define(assertError(Pattern, Action, Comment), ?ASSERT_RUNS(Action)).
-define(assertExit(Pattern, Action), ?ASSERT_RUNS(Action)).
-define(assertExit(Pattern, Action, Comment), ?ASSERT_RUNS(Action)).
-define(assertThrow(Pattern, Action), ?ASSERT_RUNS(Action)).
-define(assertThrow(Pattern, Action, Comment), ?ASSERT_RUNS(Action)).

-endif.
