%% IO. Text is not followed, but a device may be a process of the program.
-module('Elixir.IO').
-include("library_model.hrl").

-export([puts/1, puts/2, write/1, write/2, binwrite/1, binwrite/2, inspect/1, inspect/2, inspect/3,
         iodata_to_binary/1]).

-ifdef(INSPECT).
-define(SHOW(Value), 'Elixir.Kernel':'$inspect'(Value)).
-else.
-define(SHOW(Value), ok).
-endif.

puts(Text) ->
    ?IF_STRING_CHARS('Elixir.Kernel':'$text'(Text), ok),
    io:put_chars([]).
puts(Device, Text) ->
    ?IF_STRING_CHARS('Elixir.Kernel':'$text'(Text), ok),
    io:put_chars(device(Device), []).
write(Text) -> puts(Text).
write(Device, Text) -> puts(Device, Text).
binwrite(Text) -> puts(Text).
binwrite(Device, Text) -> puts(Device, Text).

inspect(Value) -> inspect(Value, []).
inspect(Value, _) ->
    ?SHOW(Value),
    io:put_chars([]),
    Value.
inspect(Device, Value, _) ->
    ?SHOW(Value),
    io:put_chars(device(Device), []),
    Value.

iodata_to_binary(Data) -> erlang:iolist_to_binary(Data).

%%% Internal

device(Device) when ?IS(Device, stdio) -> standard_io;
device(Device) when ?IS(Device, stderr) -> standard_error;
device(Device) -> Device.
