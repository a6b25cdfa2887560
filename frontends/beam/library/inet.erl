%% A socket's owner, which may be the process that asks for it.
-module(inet).

-export([info/1]).

info(_) -> ('$prim':unknown())#{owner => '$prim':unknown_owner()}.
