#!/usr/bin/env escript
%% Prints what is wrong with the models in a folder, and nothing if all is well.
-mode(compile).

main(["compile", Folder]) ->
    [_ | _] = Files = filelib:wildcard("{.,elixir}/*.erl", Folder),
    [compiled(Folder, filename:rootname(File), Features) || File <- Files, Features <- [[], features()]];
main(["compare", Folder]) ->
    [load(Folder, Module) || Module <- modelled()],
    [compare(Module, Original, Function, Args)
     || Module <- modelled(), Original <- samples(Module), {Function, Args} <- calls(Module)].

features() ->
    ['ABANDONED_REQUESTS', 'ALIAS_OPTIONS', 'ALL_TABLES', 'ALL_TERMS', 'CLOSED', 'DEBUG_FUNS', 'DEVICES',
     'ELIXIR', 'FILE_DEVICES', 'GROUP_LEADERS', 'LOG_BACKENDS', 'LOG_HOOKS', 'REPORT_HANDLERS', 'SYS_CALLBACKS',
     'TELEMETRY_HANDLERS', 'TEXT_FUNS'].

modelled() -> [dict, gb_sets, gb_trees, lists, maps, orddict, ordsets, proplists, queue, sets].

%%% Running a model on the runtime

compiled(Folder, Name, Features) ->
    Options = [{includes, [filename:join(Folder, "include")]}, {macros, [{'RELEASE', 27} | Features]}],
    {ok, Forms} = epp:parse_file(filename:join(Folder, Name ++ ".erl"), Options),
    case compile:forms(native(Forms), [return_errors]) of
        {ok, _, Beam} -> Beam;
        {error, Errors, _} -> io:format("~p~n", [Errors])
    end.

load(Folder, Module) ->
    {module, _} = code:load_binary(renamed(Module), "", compiled(Folder, atom_to_list(Module), [])).

renamed(Module) -> list_to_atom("model_" ++ atom_to_list(Module)).

%% Replaces the primitives by what they do on known values, and keeps models apart from OTP.
native({attribute, Place, module, Module}) -> {attribute, Place, module, renamed(Module)};
native({call, Place, {remote, _, {atom, _, '$prim'}, {atom, _, is_unknown}}, Args}) ->
    remote_call(Place, erlang, is_port, Args);
native({call, Place, {remote, _, {atom, _, Module}, {atom, _, Function}}, Args}) ->
    {NewModule, NewFunction} = native_function(Module, Function),
    remote_call(Place, NewModule, NewFunction, Args);
native(Tuple) when is_tuple(Tuple) -> list_to_tuple(native(tuple_to_list(Tuple)));
native(List) when is_list(List) -> [native(Item) || Item <- List];
native(Leaf) -> Leaf.

native_function('$prim', map_has) -> {maps, is_key};
native_function('$prim', Primitive) ->
    case atom_to_list(Primitive) of
        "map_" ++ Function -> {maps, list_to_atom(Function)};
        _ -> {'$prim', Primitive}
    end;
native_function(Module, Function) ->
    case lists:member(Module, modelled()) of
        true -> {renamed(Module), Function};
        false -> {Module, Function}
    end.

remote_call(Place, Module, Function, Args) ->
    {call, Place, {remote, Place, {atom, Place, Module}, {atom, Place, Function}}, native(Args)}.

%%% Comparing

%% In the arguments, `it` is the sample and `other` a second collection.
compare(Module, Items, Function, Args) ->
    Outcome = fun(Implementation) ->
        Fill = fun(it) -> build(Module, Implementation, Items);
                  (other) -> build(Module, Implementation, lists:last(samples(Module)));
                  (Arg) -> Arg
               end,
        try apply(Implementation, Function, lists:map(Fill, Args)) of
            Result -> contents(Module, Implementation, Function, Result)
        catch
            error:Reason when Reason =/= undef -> fails
        end
    end,
    case {Outcome(Module), Outcome(renamed(Module))} of
        {Same, Same} -> ok;
        Different -> io:format("~p~n", [{Module, Function, Args, Items, Different}])
    end.

build(Module, _, Items) when Module =:= lists; Module =:= proplists -> Items;
build(gb_trees, Implementation, Pairs) -> Implementation:from_orddict(lists:sort(Pairs));
build(_, Implementation, Items) -> Implementation:from_list(Items).

%% Representations differ, so the collections in a result are compared by their items.
contents(Module, Implementation, Function, Result) ->
    Items = fun(Collection) when Module =:= dict; Module =:= sets ->
                    lists:sort(Implementation:to_list(Collection));
               (Collection) -> Implementation:to_list(Collection)
            end,
    IsIn = fun(Names) -> Module =/= lists andalso Module =/= proplists andalso lists:member(Function, Names) end,
    GivesCollection = IsIn([add_element, append, del_element, delete_any, drop, enter, erase, filter,
                            in, in_r, intersection, join, map, merge, reverse, store, subtract,
                            union, update, update_counter]),
    EndsWithCollection = IsIn([out, out_r, take, take_any, take_largest, take_smallest]),
    if
        GivesCollection -> Items(Result);
        EndsWithCollection, is_tuple(Result) ->
            Last = tuple_size(Result),
            setelement(Last, Result, Items(element(Last, Result)));
        true -> Result
    end.

samples(proplists) -> [[], [b, {a, 1, 2}], [{b, 2}, a, {b, 3}, 7]];
samples(Module) when Module =:= dict; Module =:= orddict; Module =:= gb_trees; Module =:= maps ->
    [[], [{b, 1}], [{c, 3}, {a, 1}, {d, 4}], [{c, 5}, {a, 6}, {b, 7}]];
samples(_) -> [[], [2], [4, 1, 3], [3, 1, 2, 1]].

calls(proplists) ->
    [{Function, [Key, it]} || Key <- [a, b, c],
                              Function <- [lookup, get_value, get_all_values, get_bool, is_defined, delete]]
        ++ [{unfold, [it]}];
calls(queue) ->
    [{Function, [it]} || Function <- [is_empty, len, out, out_r, peek, peek_r, get, drop, reverse]]
        ++ [{Function, [2, it]} || Function <- [in, in_r, member]]
        ++ [{join, [it, other]}, {filter, [fun(1) -> [7, 8]; (Item) -> Item > 2 end, it]}];
calls(Module) when Module =:= dict; Module =:= orddict ->
    [{Function, [b, it]} || Function <- [is_key, find, fetch, erase, take]]
        ++ [{is_empty, [it]}, {size, [it]}, {store, [b, 0, it]}, {append, [e, 0, it]},
            {update, [b, fun(Old) -> -Old end, 0, it]}, {update_counter, [b, 2, it]},
            {fold, [fun(_, Value, Sum) -> Value + Sum end, 0, it]},
            {filter, [fun(Key, _) -> Key > a end, it]},
            {merge, [fun(_, Old, New) -> Old - New end, it, other]}];
calls(gb_trees) ->
    [{Function, [it]} || Function <- [is_empty, size, keys, values, smallest, take_smallest, take_largest]]
        ++ [{Function, [b, it]} || Function <- [is_defined, lookup, get, delete_any, take, take_any]]
        ++ [{enter, [b, 0, it]}];
calls(maps) ->
    [{Function, [b, it]} || Function <- [is_key, find, get, take]] ++ [{merge, [it, other]}];
calls(lists) ->
    [{Function, [it]} || Function <- [sort, usort, reverse, sum, last, droplast, min, max]]
        ++ [{Function, [1, it]} || Function <- [member, delete, nth, nthtail, split]];
calls(_Sets) ->
    [{Function, [2, it]} || Function <- [is_element, add_element, del_element]]
        ++ [{Function, [it, other]} || Function <- [union, intersection, subtract, is_subset, is_disjoint]]
        ++ [{is_empty, [it]}, {size, [it]}, {filter, [fun(Item) -> Item > 1 end, it]}].
