%% Tests that the models use to keep the checker from branching on unknown data.
%% The frontend also gives them ?RELEASE, the release of OTP that the program runs on.

-define(UNKNOWN(Value), '$prim':is_unknown(Value)).

%% Whether Value is known to be Constant. An unknown is taken to differ.
-define(IS(Value, Constant), (not ?UNKNOWN(Value) andalso Value =:= Constant)).

%% Whether a look-up found a process. An unknown is a process outside the analysis.
-define(FOUND(Pid), (?UNKNOWN(Pid) orelse Pid =/= undefined)).

%% Whether Elixir takes a value for true.
-define(HOLDS(Value), (case Value of false -> false; nil -> false; _ -> true end)).

%% Whether a node is the caller's own. Of an unknown one that is a guess.
-define(IS_HERE(Node),
        (?IS(Node, node()) orelse (Node =:= node() andalso
             '$prim':assume('A node that is not known is the caller\'s own.') =:= ok))).

%% The linker defines CLOSED and the other features of `link/features.rs` for a program that needs them.
-ifdef(CLOSED).
-define(IF_CLOSED(Code, Otherwise), Code).
-else.
-define(IF_CLOSED(Code, Otherwise), Otherwise).
-endif.

%% What the model does not compute. A closed program that gets here is not called safe.
-define(UNMODELLED, ?IF_CLOSED('$prim':unmodelled(), '$prim':unknown())).
-define(GAP, ?IF_CLOSED('$prim':unmodelled(), ok)).

%% The model leaves out runs from here on, so no search that gets here is complete.
-define(CUT, '$prim':unmodelled()).

%% Under these keys the models keep only the nearest process, and never by its name.
-define(LINEAGE(Key), ?IF_CLOSED(((?IS(Key, '$ancestors') orelse ?IS(Key, '$callers')) andalso ?CUT), ok)).

%% A key of a sorted collection. OTP takes 1.0 for 1 there and the models do not, so a closed program
%% with such a key is not called safe.
-define(COMPARED(Key), ?IF_CLOSED(lists:'$compared'(Key), Key)).

%% In a part of a program a value may be wrong only because the rest does not run.
-define(EXPECT(Value, Test), ?IF_CLOSED((?UNKNOWN(Value) orelse Test orelse erlang:error(badarg)), ok)).

%% The result of the scanned function that Elixir's library calls for a struct, if that has one.
%% `link/implementations.rs` writes the module.
-ifdef(IMPLEMENTATIONS).
-define(OF_STRUCT(Call, Otherwise), case '$implementations':Call of {ok, Own} -> Own; none -> Otherwise end).
-else.
-define(OF_STRUCT(Call, Otherwise), Otherwise).
-endif.

-ifdef(STRING_CHARS).
-define(IF_STRING_CHARS(Code, Otherwise), Code).
-else.
-define(IF_STRING_CHARS(Code, Otherwise), Otherwise).
-endif.

%% Before a spawn, and first in the new process.
-ifdef(GROUP_LEADERS).
-define(BEQUEATH(Leader), Leader = erlang:group_leader()).
-define(INHERIT(Leader), '$prim':local_put('$group_leader', Leader)).
-else.
-define(BEQUEATH(Leader), ok).
-define(INHERIT(Leader), ok).
-endif.

%% What OTP logs by itself reaches a closed program's handlers too.
-ifdef(LOG_HOOKS).
-define(REPORT(Label), ?IF_CLOSED(logger:error(#{label => Label}, #{domain => [otp]}), ok)).
-else.
-define(REPORT(Label), ok).
-endif.

-ifdef(DEBUG_FUNS).
-define(DEBUG(Event), sys:'$debug'(Event)).
-else.
-define(DEBUG(Event), ok).
-endif.

%% A behaviour ends, and shows its state in the report if that is a crash.
-define(ENDS(Reason, Owner, State), ?IF_CLOSED(sys:'$report_end'(Reason, Owner, State), ok)).
