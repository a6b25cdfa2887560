%% A dictionary is a map.
-module(dict).

-export([new/0, is_empty/1, size/1, to_list/1, from_list/1, is_key/2, find/2, fetch/2,
         fetch_keys/1, store/3, erase/2, take/2, append/3, append_list/3, update/3, update/4,
         update_counter/3, fold/3, map/2, filter/2, merge/3]).

new() -> #{}.
is_empty(Dict) -> '$prim':map_size(Dict) =:= 0.
size(Dict) -> '$prim':map_size(Dict).
to_list(Dict) -> '$prim':map_to_list(Dict).
from_list(Pairs) -> maps:from_list(Pairs).

is_key(Key, Dict) -> '$prim':map_has(Key, Dict).
find(Key, Dict) -> maps:find(Key, Dict).
fetch(Key, Dict) -> maps:get(Key, Dict).
fetch_keys(Dict) -> maps:keys(Dict).

store(Key, Value, Dict) -> '$prim':map_put(Key, Value, Dict).
erase(Key, Dict) -> '$prim':map_remove(Key, Dict).
take(Key, Dict) -> maps:take(Key, Dict).
append(Key, Value, Dict) -> append_list(Key, [Value], Dict).
append_list(Key, Values, Dict) -> store(Key, maps:get(Key, Dict, []) ++ Values, Dict).
update(Key, Fun, Dict) -> maps:update_with(Key, Fun, Dict).
update(Key, Fun, Initial, Dict) -> maps:update_with(Key, Fun, Initial, Dict).
update_counter(Key, Step, Dict) -> store(Key, maps:get(Key, Dict, 0) + Step, Dict).

fold(Fun, Acc, Dict) -> maps:fold(Fun, Acc, Dict).
map(Fun, Dict) -> maps:map(Fun, Dict).
filter(Keep, Dict) -> maps:filter(Keep, Dict).
merge(Combine, Old, New) -> maps:merge_with(Combine, Old, New).
