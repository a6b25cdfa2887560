%% Supervisor, whose process is a supervisor of OTP.
-module('Elixir.Supervisor').
-include("library_model.hrl").

-export([start_link/2, start_link/3, init/2, child_spec/2, '$spec'/1, start_child/2, terminate_child/2,
         restart_child/2, delete_child/2, which_children/1, count_children/1, stop/1, stop/2, stop/3]).

start_link(Children, Options) when not ?UNKNOWN(Children), is_list(Children) ->
    supervisor:start_link('Elixir.GenServer':'$name'(Options), 'Elixir.Supervisor.Default', init(Children, Options));
%% Only a list of children comes with a strategy.
start_link(Mod, Arg) when not ?UNKNOWN(Mod) -> supervisor:start_link(Mod, Arg);
start_link(Children, Options) -> supervisor:start_link('Elixir.GenServer':'$name'(Options), 'Elixir.Supervisor.Default', init(Children, Options)).
start_link(Mod, Arg, Options) -> supervisor:start_link('Elixir.GenServer':'$name'(Options), Mod, Arg).

%% The supervisor itself asks each child for its spec, which keeps those apart in value flow.
init(Children, Options) ->
    Flags = #{strategy => 'Elixir.Keyword':'$option'(Options, strategy, one_for_one),
              intensity => 'Elixir.Keyword':'$option'(Options, max_restarts, 3),
              auto_shutdown => 'Elixir.Keyword':'$option'(Options, auto_shutdown, never)},
    {ok, {Flags, Children}}.

child_spec(Child, Changes) -> changed('$spec'(Child), Changes).

'$spec'(Child) when ?UNKNOWN(Child) -> Child;
'$spec'({Mod, Arg}) -> Mod:child_spec(Arg);
'$spec'(Mod) when is_atom(Mod) -> Mod:child_spec([]);
'$spec'(Spec) -> Spec.

start_child(Sup, Args) when not ?UNKNOWN(Args), is_list(Args) -> supervisor:start_child(Sup, Args);
start_child(Sup, Child) -> supervisor:start_child(Sup, '$spec'(Child)).
terminate_child(Sup, Id) -> supervisor:terminate_child(Sup, Id).
restart_child(Sup, Id) -> supervisor:restart_child(Sup, Id).
delete_child(Sup, Id) -> supervisor:delete_child(Sup, Id).
which_children(Sup) -> supervisor:which_children(Sup).
count_children(Sup) -> maps:from_list(supervisor:count_children(Sup)).

stop(Sup) -> gen:stop(Sup, normal, infinity).
stop(Sup, Reason) -> gen:stop(Sup, Reason, infinity).
stop(Sup, Reason, Timeout) -> gen:stop(Sup, Reason, Timeout).

%%% Internal

changed(Spec, Changes) when ?UNKNOWN(Spec); ?UNKNOWN(Changes) -> Spec;
changed(Spec, [{Key, Value} | Changes]) -> changed(Spec#{Key => Value}, Changes);
changed(Spec, []) -> Spec.
