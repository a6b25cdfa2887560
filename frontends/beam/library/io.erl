%% Input and output. A device that is a process of the program is asked and waited for. Any other
%% takes all output, so that matching the result is no way to crash.
-module(io).
-include("library_model.hrl").

-export([format/1, format/2, format/3, fwrite/1, fwrite/2, fwrite/3, put_chars/1, put_chars/2,
         write/1, write/2, nl/0, nl/1]).
-ifdef(DEVICES).
-export([get_line/1, get_line/2, get_chars/2, get_chars/3, get_password/0, get_password/1, read/1,
         read/2, fread/2, fread/3, getopts/0, getopts/1, setopts/1, setopts/2, columns/0,
         columns/1, rows/0, rows/1, request/1, request/2, requests/1, requests/2]).
-endif.

-ifdef(DEVICES).
-define(PUT(Device, Request), output(Device, Request)).
-else.
-define(PUT(Device, Request), ok).
-endif.

-ifdef(GROUP_LEADERS).
-define(PRINT(Request), output(standard_io, Request)).
-define(LEADER, erlang:group_leader()).
-else.
-define(PRINT(Request), ok).
-define(LEADER, outside).
-endif.

%% In a part of a program the text is unknown, so that the code which computes it is not run.
-define(FORMAT(Format, Args),
        {put_chars, unicode, io_lib, format, ?IF_CLOSED([Format, Args], '$prim':unknown())}).
%% It fails if the arguments do not fit.
-define(TRY(Format, Args), ?IF_CLOSED(io_lib:format(Format, Args), ok)).

format(Format) -> ?TRY(Format, []), ?PRINT(?FORMAT(Format, [])).
format(Format, Args) -> ?TRY(Format, Args), ?PRINT(?FORMAT(Format, Args)).
format(Device, Format, Args) -> ?TRY(Format, Args), ?PUT(Device, ?FORMAT(Format, Args)).
fwrite(Format) -> format(Format).
fwrite(Format, Args) -> format(Format, Args).
fwrite(Device, Format, Args) -> format(Device, Format, Args).
put_chars(Chars) ->
    ?EXPECT(Chars, (is_list(Chars) orelse is_binary(Chars))),
    ?PRINT({put_chars, unicode, Chars}).
put_chars(Device, Chars) ->
    ?EXPECT(Chars, (is_list(Chars) orelse is_binary(Chars))),
    ?PUT(Device, {put_chars, unicode, Chars}).
write(Term) -> ?PRINT({put_chars, unicode, io_lib, write, [Term]}).
write(Device, Term) -> ?PUT(Device, {put_chars, unicode, io_lib, write, [Term]}).
nl() -> ?PRINT({put_chars, unicode, "\n"}).
nl(Device) -> ?PUT(Device, {put_chars, unicode, "\n"}).

-ifdef(DEVICES).
get_line(Prompt) -> get_line(standard_io, Prompt).
get_line(Device, Prompt) -> request(Device, {get_line, unicode, Prompt}).
get_chars(Prompt, Count) -> get_chars(standard_io, Prompt, Count).
get_chars(Device, Prompt, Count) -> request(Device, {get_chars, unicode, Prompt, Count}).
get_password() -> get_password(standard_io).
get_password(Device) -> request(Device, {get_password, unicode}).
read(Prompt) -> read(standard_io, Prompt).
read(Device, Prompt) ->
    request(Device, {get_until, unicode, Prompt, erl_scan, tokens, [1]}),
    '$prim':unknown().
fread(Prompt, Format) -> fread(standard_io, Prompt, Format).
fread(Device, Prompt, Format) -> request(Device, {get_until, unicode, Prompt, io_lib, fread, [Format]}).
getopts() -> getopts(standard_io).
getopts(Device) -> request(Device, getopts).
setopts(Options) -> setopts(standard_io, Options).
setopts(Device, Options) -> request(Device, {setopts, Options}).
columns() -> columns(standard_io).
columns(Device) -> geometry(request(Device, {get_geometry, columns})).
rows() -> rows(standard_io).
rows(Device) -> geometry(request(Device, {get_geometry, rows})).
requests(Requests) -> requests(standard_io, Requests).
requests(Device, Requests) -> request(Device, {requests, Requests}).

geometry(Size) when is_integer(Size), Size > 0 -> {ok, Size};
geometry(_) -> {error, enotsup}.

output(Device, Request) ->
    case request(Device, Request) of
        Reply when ?UNKNOWN(Reply) -> ok;
        {error, Reason} when Reason =:= terminated; Reason =:= calling_self -> error(Reason);
        {error, _} -> error(badarg);
        Reply -> Reply
    end.

request(Request) -> request(standard_io, Request).
request(Device, Request) ->
    case process(Device) of
        Pid when ?UNKNOWN(Pid); Pid =:= outside -> '$prim':unknown();
        Pid when is_pid(Pid) ->
            Handle = '$prim':new_handle(),
            case '$prim':request(Pid, Handle, {io_request, self(), Handle, Request}, infinity) of
                {reply, Reply} -> Reply;
                self -> {error, calling_self};
                _ -> {error, terminated}
            end;
        _ -> {error, arguments}
    end.

process(Device) when ?UNKNOWN(Device); Device =:= standard_error; Device =:= user -> outside;
process(standard_io) -> ?LEADER;
%% With no request to go by, a device that value flow has lost is taken for no server.
process(Device) -> '$prim':locate(Device, []).
-endif.
