%% What of System ends the node.
-module('Elixir.System').
-include("library_model.hrl").

-export([halt/0, halt/1, stop/0, stop/1, schedulers/0, schedulers_online/0]).

halt() -> erlang:halt().
halt(Status) -> erlang:halt(Status).
stop() -> init:stop().
stop(Status) -> init:stop(Status).
schedulers() -> erlang:system_info(schedulers).
schedulers_online() -> erlang:system_info(schedulers_online).
