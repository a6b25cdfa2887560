%% Node.
-module('Elixir.Node').
-include("library_model.hrl").

-export([self/0, list/0, list/1, spawn/2, spawn/3, spawn/4, spawn_link/2, spawn_link/4, spawn_monitor/2,
         spawn_monitor/4]).

self() -> node().
list() -> erlang:nodes().
list(Kinds) -> erlang:nodes(Kinds).

spawn(Node, Fun) -> erlang:spawn(Node, Fun).
spawn(Node, Fun, Options) -> erlang:spawn_opt(Node, Fun, Options).
spawn(Node, M, F, Args) -> erlang:spawn(Node, M, F, Args).
spawn_link(Node, Fun) -> erlang:spawn_link(Node, Fun).
spawn_link(Node, M, F, Args) -> erlang:spawn_link(Node, M, F, Args).
spawn_monitor(Node, Fun) -> erlang:spawn_monitor(Node, Fun).
spawn_monitor(Node, M, F, Args) -> erlang:spawn_monitor(Node, M, F, Args).
