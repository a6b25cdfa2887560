%% The conversions through which names must survive.
-module('Elixir.String').
-include("library_model.hrl").

-export([to_atom/1, to_existing_atom/1, to_charlist/1, to_integer/1]).

to_atom(Text) -> '$prim':text_to_atom('$prim':to_text(Text)).
to_existing_atom(Text) -> erlang:binary_to_existing_atom(Text).
to_charlist(Text) -> '$prim':to_text(Text).
to_integer(Text) -> erlang:binary_to_integer(Text).
