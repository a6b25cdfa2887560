-module(cr_backup).

-export([enable/0, run/1]).

enable() ->
    cr_sched:add(backup, {?MODULE, run, [full]}).

run(full) ->
    cr_sched:add(backup, {?MODULE, run, [incremental]});
run(incremental) ->
    ok.

