%% Stands in for EUnit's header. Unlike that, it never defines TEST: test code is read on request.

-include("assert.hrl").

-ifndef(_test).

-ifdef(TEST).
-define(EUNIT, true).
-endif.

-define(_test(Action), {?LINE, fun() -> Action end}).
-define(_assert(Test), ?_test(?assert(Test))).
-define(_assertNot(Test), ?_test(?assertNot(Test))).
-define(_assertEqual(Expected, Value), ?_test(?assertEqual(Expected, Value))).
-define(_assertNotEqual(Unexpected, Value), ?_test(?assertNotEqual(Unexpected, Value))).
-define(_assertMatch(Pattern, Value), ?_test(?assertMatch(Pattern, Value))).
-define(_assertNotMatch(Pattern, Value), ?_test(?assertNotMatch(Pattern, Value))).
-define(_assertException(Class, Pattern, Action), ?_test(?assertException(Class, Pattern, Action))).
-define(_assertNotException(Class, Pattern, Action), ?_test(?assertNotException(Class, Pattern, Action))).
-define(_assertError(Pattern, Action), ?_test(?assertError(Pattern, Action))).
-define(_assertExit(Pattern, Action), ?_test(?assertExit(Pattern, Action))).
-define(_assertThrow(Pattern, Action), ?_test(?assertThrow(Pattern, Action))).

-define(debugHere, ok).
-define(debugMsg(Text), io:put_chars(Text)).
-define(debugFmt(Format, Args), io:format(Format, Args)).
-define(debugVal(Value), (Value)).
-define(debugVal(Value, Depth), (Value)).
-define(debugTime(Text, Value), (Value)).

-endif.
