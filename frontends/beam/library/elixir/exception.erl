%% What `rescue` binds.
-module('Elixir.Exception').
-include("library_model.hrl").

-export([normalize/3, normalize/2]).

normalize(Kind, Reason, _) -> normalize(Kind, Reason).
normalize(Kind, Reason) when ?UNKNOWN(Reason); is_map(Reason); not ?IS(Kind, error) -> Reason;
normalize(_, Reason) -> '$prim':map_put('__exception__', true, '$prim':opaque(exception, Reason)).
