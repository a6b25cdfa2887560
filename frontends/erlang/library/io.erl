%% Output always succeeds, so that matching its result is no way to crash. No device is waited for.
-module(io).

-export([format/1, format/2, format/3, fwrite/1, fwrite/2, fwrite/3, put_chars/1, put_chars/2,
         write/1, write/2, nl/0, nl/1]).

format(_) -> ok.
format(_, _) -> ok.
format(_, _, _) -> ok.
fwrite(_) -> ok.
fwrite(_, _) -> ok.
fwrite(_, _, _) -> ok.
put_chars(_) -> ok.
put_chars(_, _) -> ok.
write(_) -> ok.
write(_, _) -> ok.
nl() -> ok.
nl(_) -> ok.
