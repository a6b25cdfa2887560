%% A replacement that is a fun. What it is applied to, and how often, is not computed.
-module(re).
-include("library_model.hrl").

-ifdef(TEXT_FUNS).
-export([replace/3, replace/4]).

replace(Subject, Pattern, Replacement) -> replace(Subject, Pattern, Replacement, []).
replace(_, _, Fun, _) ->
    not ?UNKNOWN(Fun) andalso is_function(Fun) andalso Fun('$prim':unknown(), '$prim':unknown()),
    ?UNMODELLED.
-endif.
