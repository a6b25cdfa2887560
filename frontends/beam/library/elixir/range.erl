%% Ranges. One with an unknown end counts upward.
-module('Elixir.Range').
-include("library_model.hrl").

-export([new/2, new/3, to_list/1]).

new(First, Last) when ?UNKNOWN(First); ?UNKNOWN(Last); First =< Last -> new(First, Last, 1);
new(First, Last) -> new(First, Last, -1).
new(First, Last, Step) -> #{'__struct__' => ?MODULE, first => First, last => Last, step => Step}.

to_list(#{first := First, last := Last, step := Step}) -> count(First, Last, Step).

%%% Internal

count(First, Last, Step) when ?UNKNOWN(Step) -> '$prim':opaque(range, First, Last, Step);
count(First, Last, Step) when Step > 0, First > Last; Step < 0, First < Last -> [];
count(First, Last, Step) -> [First | count(First + Step, Last, Step)].
