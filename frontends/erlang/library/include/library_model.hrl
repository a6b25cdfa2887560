%% Tests that the models use to keep the checker from branching on unknown data.
%% The frontend also gives them ?RELEASE, the release of OTP that the program runs on.

-define(UNKNOWN(Value), '$prim':is_unknown(Value)).

%% Whether Value is known to be Constant. An unknown is taken to differ.
-define(IS(Value, Constant), (not ?UNKNOWN(Value) andalso Value =:= Constant)).

%% Whether a look-up found a process. An unknown is a process outside the analysis.
-define(FOUND(Pid), (?UNKNOWN(Pid) orelse Pid =/= undefined)).
