%% The same as atomics, but for their speed.
-module(counters).

-ifdef(CLOSED).
-export([new/2, get/2, put/3, add/3, sub/3]).

new(Size, Options) -> atomics:new(Size, Options).
get(Array, Index) -> atomics:get(Array, Index).
put(Array, Index, Value) -> atomics:put(Array, Index, Value).
add(Array, Index, Step) -> atomics:add(Array, Index, Step).
sub(Array, Index, Step) -> atomics:sub(Array, Index, Step).
-endif.
