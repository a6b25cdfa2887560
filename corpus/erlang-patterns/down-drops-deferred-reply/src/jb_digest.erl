-module(jb_digest).

-export([file/1]).

file(Path) ->
    case file:read_file(Path) of
        {ok, Bin} -> erlang:md5(Bin);
        {error, Why} -> error({unreadable, Path, Why})
    end.

