%% The names of modules, which processes have too.
-module('Elixir.Module').
-include("library_model.hrl").

-export([concat/1, concat/2, safe_concat/1, safe_concat/2]).

concat(Parts) when ?UNKNOWN(Parts) -> '$prim':opaque(concat, Parts);
concat(Parts) -> '$prim':text_to_atom("Elixir" ++ segments(Parts)).
concat(Left, Right) -> concat([Left, Right]).
safe_concat(Parts) -> concat(Parts).
safe_concat(Left, Right) -> concat(Left, Right).

%%% Internal

segments(Parts) when ?UNKNOWN(Parts) -> '$prim':opaque(segments, Parts);
segments([Part | Parts]) when ?IS(Part, nil) -> segments(Parts);
segments([Part | Parts]) -> [$. | bare('$prim':to_text(Part))] ++ segments(Parts);
segments([]) -> [].

bare(Text) when ?UNKNOWN(Text) -> Text;
bare("Elixir." ++ Text) -> Text;
bare(Text) -> Text.
