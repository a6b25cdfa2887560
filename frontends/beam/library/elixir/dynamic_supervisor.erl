%% A supervisor whose children have no ids, and each a spec of its own.
-module('Elixir.DynamicSupervisor').
-include("library_model.hrl").

-export([start_link/1, start_link/2, start_link/3, child_spec/1, init/1, start_child/2,
         terminate_child/2, which_children/1, count_children/1, stop/1, stop/2, stop/3]).

start_link(Options) -> supervisor:start_link('Elixir.GenServer':'$name'(Options), 'Elixir.Supervisor.Default', init(Options)).
start_link(Mod, Arg) -> supervisor:start_link(Mod, Arg).
start_link(Mod, Arg, Options) -> supervisor:start_link('Elixir.GenServer':'$name'(Options), Mod, Arg).

child_spec(Options) ->
    #{id => 'Elixir.Keyword':'$option'(Options, name, ?MODULE), type => supervisor,
      start => {?MODULE, start_link, [Options]}}.

%% The template only holds the arguments that every child gets first.
init(Options) ->
    ?IS('Elixir.Keyword':'$option'(Options, max_children, infinity), infinity) orelse ?CUT,
    Flags = #{strategy => simple_one_for_one, intensity => 'Elixir.Keyword':'$option'(Options, max_restarts, 3)},
    First = 'Elixir.Keyword':'$option'(Options, extra_arguments, []),
    {ok, {Flags, [#{id => '$dynamic', start => {none, none, First}}]}}.

start_child(Sup, Child) -> supervisor:'$start_dynamic'(Sup, 'Elixir.Supervisor':'$spec'(Child)).
terminate_child(Sup, Pid) -> supervisor:terminate_child(Sup, Pid).
which_children(Sup) -> supervisor:which_children(Sup).
count_children(Sup) ->
    #{supervisors := Supervisors, workers := Workers} = Counts = 'Elixir.Supervisor':count_children(Sup),
    Counts#{specs => Supervisors + Workers}.

stop(Sup) -> gen:stop(Sup, normal, infinity).
stop(Sup, Reason) -> gen:stop(Sup, Reason, infinity).
stop(Sup, Reason, Timeout) -> gen:stop(Sup, Reason, Timeout).
