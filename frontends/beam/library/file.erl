%% In a program that opens no file, every handle is a device.
-module(file).
-include("library_model.hrl").

-ifdef(FILE_DEVICES).
-export([write/2, read/2, read_line/1]).

write(Device, Bytes) ->
    case io:request(Device, {put_chars, latin1, Bytes}) of
        Reply when ?UNKNOWN(Reply) -> ok;
        Reply -> Reply
    end.

read(Device, Count) -> data(io:request(Device, {get_chars, latin1, '', Count})).
read_line(Device) -> data(io:request(Device, {get_line, latin1, ''})).

data(Reply) when is_list(Reply); is_binary(Reply) -> {ok, Reply};
data(Reply) -> Reply.
-endif.
