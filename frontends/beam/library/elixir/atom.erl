%% Atom.
-module('Elixir.Atom').
-include("library_model.hrl").

-export([to_string/1, to_charlist/1]).

to_string(Atom) -> erlang:atom_to_binary(Atom).
to_charlist(Atom) -> erlang:atom_to_list(Atom).
