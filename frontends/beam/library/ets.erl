%% Each table is a store from a key to the list of its rows. Only in a closed program do tables
%% have owners.
-module(ets).
-include("library_model.hrl").

-export([new/2, whereis/1, info/1, info/2, delete/1, delete_all_objects/1, insert/2, insert_new/2,
         lookup/2, lookup_element/3, lookup_element/4, member/2, delete/2, delete_object/2,
         take/2, update_counter/3, update_counter/4, update_element/3, update_element/4]).
-export([tab2list/1, foldl/3, foldr/3, first/1, last/1, next/2, prev/2, match/2, match_object/2,
         match_delete/2, select/2, select_reverse/2, select_count/2, select_delete/2]).

-atomic([create/3, put_rows/2, put_new_rows/2, remove_row/2, take_rows/2, count/4, update/4]).

-define(ADMIT(Table, Use), ?IF_CLOSED('$ets_owners':admit(Table, Use), ok)).
-define(IS_DELETED(Table), ?IF_CLOSED('$ets_owners':owner(Table) =:= deleted, false)).

-define(KEY(Table, Key), ?IF_CLOSED(key(Table, Key), Key)).

-ifdef(CLOSED).
-export([give_away/3, setopts/2, select/1, select/3, match/1, match/3, match_object/1, match_object/3]).

%% A continuation has the results that are still to come.
select(Table, Spec, Limit) -> chunk({select(Table, Spec), Limit}).
match(Table, Pattern, Limit) -> chunk({match(Table, Pattern), Limit}).
match_object(Table, Pattern, Limit) -> chunk({match_object(Table, Pattern), Limit}).
select(Continuation) -> chunk(Continuation).
match(Continuation) -> chunk(Continuation).
match_object(Continuation) -> chunk(Continuation).

chunk({Results, Limit}) when ?UNKNOWN(Results); ?UNKNOWN(Limit) -> ?UNMODELLED;
chunk({Results, Limit}) when length(Results) >= Limit ->
    {First, Rest} = lists:split(Limit, Results),
    {First, {Rest, Limit}};
chunk({[_ | _] = Results, _}) -> {Results, '$end_of_table'};
chunk(_) -> '$end_of_table'.

key(Table, Key) ->
    case lists:'$has_whole_float'(Key) andalso layout(Table) of
        {ordered_set, _} -> ?COMPARED(Key);
        _ -> Key
    end.

give_away(Table, Pid, Data) -> '$ets_owners':give_away(Table, Pid, Data).

setopts(Table, Option) when is_tuple(Option) -> setopts(Table, [Option]);
setopts(Table, Options) ->
    ?ADMIT(Table, own),
    '$ets_owners':set_heir(Table, Options).
-endif.

%% Maps each table to {Type, KeyPosition}.
-define(LAYOUTS, '$ets_layouts').

%%% Tables

new(Name, Options) -> create(Name, Options, ?IF_CLOSED('$ets_owners':vacancy(Name, Options), missing)).

create(Name, Options, Vacancy) ->
    Table =
        case '$options':value(named_table, Options, ?UNKNOWN(Options)) of
            false -> '$prim':new_reference();
            _ -> Name
        end,
    ?IF_CLOSED('$ets_owners':claim(Table, Options, Vacancy), '$prim':yield(Table)),
    '$prim':store_create(Table),
    Layout = {type(Options), '$options':value(keypos, Options, 1)},
    ?UNKNOWN(Table) orelse '$prim':store_put(?LAYOUTS, Table, Layout),
    Table.

type(Options) when ?UNKNOWN(Options) -> set;
type([Option | Options]) when ?UNKNOWN(Option) -> type(Options);
type([Type | _]) when Type =:= bag; Type =:= duplicate_bag; Type =:= ordered_set -> Type;
type([_ | Options]) -> type(Options);
type([]) -> set.

layout(Table) when ?UNKNOWN(Table) -> missing;
layout(Table) ->
    case '$prim':store_get(?LAYOUTS, Table) of
        {ok, Layout} -> Layout;
        _ -> missing
    end.

%% A table that this run did not make may have been made outside the analysis.
whereis(Table) ->
    case ?IS_DELETED(Table) orelse layout(Table) of
        true -> undefined;
        missing ->
            case '$prim':opaque(ets_exists, Table) of
                true -> Table;
                _ -> undefined
            end;
        _ -> Table
    end.

info(Table) ->
    case ets:whereis(Table) of
        Found when ?FOUND(Found) -> [{name, Table} | '$prim':unknown()];
        _ -> undefined
    end.
info(Table, Item) ->
    case ?IS_DELETED(Table) orelse layout(Table) of
        true -> undefined;
        missing -> '$prim':unknown();
        _ when ?IS(Item, owner) -> ?IF_CLOSED('$ets_owners':owner(Table), '$prim':unknown());
        _ when ?IS(Item, size) -> length(rows(entries(Table)));
        _ when ?IS(Item, name) -> Table;
        {Type, _} when ?IS(Item, type) -> Type;
        {_, Position} when ?IS(Item, keypos) -> Position;
        _ -> ?UNMODELLED
    end.

delete(Table) ->
    delete_all_objects(Table),
    ?IF_CLOSED('$ets_owners':release(Table), ok),
    ?UNKNOWN(Table) orelse '$prim':store_delete(?LAYOUTS, Table),
    true.

delete_all_objects(Table) ->
    ?ADMIT(Table, write),
    '$prim':store_create(Table),
    true.

%%% Rows by key

insert(Table, Rows) ->
    ?ADMIT(Table, write),
    put_rows(Table, Rows).

put_rows(Table, Rows) ->
    '$prim':yield(Table),
    store(Table, writing_layout(Table), as_list(Rows)).

insert_new(Table, Rows) ->
    ?ADMIT(Table, write),
    put_new_rows(Table, Rows).

put_new_rows(Table, Rows) ->
    '$prim':yield(Table),
    {_, Position} = Layout = writing_layout(Table),
    List = as_list(Rows),
    are_new(Table, Position, List) andalso store(Table, Layout, List).

writing_layout(Table) ->
    case layout(Table) of
        missing -> {set, 1};
        Layout -> Layout
    end.

as_list(Rows) when ?UNKNOWN(Rows); is_tuple(Rows) -> [Rows];
as_list(Rows) -> Rows.

are_new(_, _, Rows) when ?UNKNOWN(Rows) -> true;
are_new(_, _, []) -> true;
are_new(Table, Position, [Row | Rows]) ->
    not has_key(Table, element(Position, Row)) andalso are_new(Table, Position, Rows).

store(_, _, Rows) when ?UNKNOWN(Rows) -> true;
store(_, _, []) -> true;
store(Table, {Type, Position} = Layout, [Row | Rows]) ->
    Key = element(Position, Row),
    Stored =
        case Type of
            bag -> lists:delete(Row, rows_at(Table, Key)) ++ [Row];
            duplicate_bag -> rows_at(Table, Key) ++ [Row];
            _ -> [Row]
        end,
    '$prim':store_put(Table, ?KEY(Table, Key), Stored),
    store(Table, Layout, Rows).

lookup(Table, Key) ->
    ?ADMIT(Table, read),
    rows_at(Table, Key).

rows_at(Table, Key) ->
    case '$prim':store_get(Table, ?KEY(Table, Key)) of
        {ok, Rows} -> Rows;
        error -> [];
        unknown -> '$prim':unknown()
    end.

lookup_element(Table, Key, Position) ->
    ?ADMIT(Table, read),
    case '$prim':store_get(Table, ?KEY(Table, Key)) of
        {ok, Rows} -> column(Table, Position, Rows);
        error -> error(badarg);
        unknown -> '$prim':unknown()
    end.
lookup_element(Table, Key, Position, Default) ->
    ?ADMIT(Table, read),
    case '$prim':store_get(Table, ?KEY(Table, Key)) of
        {ok, Rows} -> column(Table, Position, Rows);
        error -> Default;
        unknown -> '$prim':unknown()
    end.

column(Table, Position, Rows) ->
    case layout(Table) of
        {Type, _} when Type =:= bag; Type =:= duplicate_bag -> [element(Position, Row) || Row <- Rows];
        _ -> element(Position, hd(Rows))
    end.

member(Table, Key) ->
    ?ADMIT(Table, read),
    has_key(Table, Key).

has_key(Table, Key) ->
    case '$prim':store_get(Table, ?KEY(Table, Key)) of
        {ok, _} -> true;
        error -> false;
        unknown -> '$prim':unknown()
    end.

delete(Table, Key) ->
    ?ADMIT(Table, write),
    '$prim':store_delete(Table, ?KEY(Table, Key)),
    true.

delete_object(Table, Row) ->
    ?ADMIT(Table, write),
    remove_row(Table, Row).

remove_row(Table, Row) ->
    '$prim':yield(Table),
    {_, Position} = writing_layout(Table),
    Key = element(Position, Row),
    case '$prim':store_get(Table, ?KEY(Table, Key)) of
        {ok, Rows} ->
            case [Other || Other <- Rows, Other =/= Row] of
                [] -> '$prim':store_delete(Table, ?KEY(Table, Key));
                Left -> '$prim':store_put(Table, ?KEY(Table, Key), Left)
            end;
        _ ->
            ok
    end,
    true.

take(Table, Key) ->
    ?ADMIT(Table, write),
    take_rows(Table, Key).

take_rows(Table, Key) ->
    '$prim':yield(Table),
    Rows = rows_at(Table, Key),
    '$prim':store_delete(Table, ?KEY(Table, Key)),
    Rows.

%%% Updates in place

update_counter(Table, Key, Change) -> ?ADMIT(Table, write), count(Table, Key, Change, none).
update_counter(Table, Key, Change, Default) -> ?ADMIT(Table, write), count(Table, Key, Change, {default, Default}).

count(Table, Key, Change, Default) ->
    '$prim':yield(Table),
    {_, Position} = writing_layout(Table),
    case row_to_update(Table, Key, Position, Default) of
        {ok, Row} ->
            {Result, Updated} = advance(Change, Position + 1, Row),
            '$prim':store_put(Table, ?KEY(Table, Key), [Updated]),
            Result;
        error -> error(badarg);
        unknown -> '$prim':unknown()
    end.

row_to_update(Table, Key, Position, Default) ->
    case {'$prim':store_get(Table, ?KEY(Table, Key)), Default} of
        {{ok, [Row | _]}, _} -> {ok, Row};
        {error, {default, Row}} -> {ok, setelement(Position, Row, Key)};
        {error, none} -> error;
        {unknown, _} -> unknown
    end.

advance(Step, Position, Row) when ?UNKNOWN(Step); is_integer(Step) ->
    set_counter(Position, Row, element(Position, Row) + Step);
advance({Position, Step}, _, Row) -> set_counter(Position, Row, element(Position, Row) + Step);
advance({Position, Step, Threshold, Reset}, _, Row) ->
    case element(Position, Row) + Step of
        Sum when Step >= 0, Sum > Threshold; Step < 0, Sum < Threshold ->
            set_counter(Position, Row, Reset);
        Sum ->
            set_counter(Position, Row, Sum)
    end;
advance([], _, Row) -> {[], Row};
advance([Change | Changes], Position, Row) ->
    {First, Next} = advance(Change, Position, Row),
    {Rest, Last} = advance(Changes, Position, Next),
    {[First | Rest], Last}.

set_counter(Position, Row, Value) -> {Value, setelement(Position, Row, Value)}.

update_element(Table, Key, Changes) -> ?ADMIT(Table, write), update(Table, Key, Changes, none).
update_element(Table, Key, Changes, Default) -> ?ADMIT(Table, write), update(Table, Key, Changes, {default, Default}).

update(Table, Key, Changes, Default) ->
    '$prim':yield(Table),
    {_, Position} = writing_layout(Table),
    case row_to_update(Table, Key, Position, Default) of
        {ok, Row} ->
            '$prim':store_put(Table, ?KEY(Table, Key), [assign(Changes, Row)]),
            true;
        error -> false;
        unknown -> '$prim':unknown()
    end.

assign(Changes, Row) when ?UNKNOWN(Changes) -> '$prim':opaque(update_element, Changes, Row);
assign({Position, Value}, Row) -> setelement(Position, Row, Value);
assign([Change | Changes], Row) -> assign(Changes, assign(Change, Row));
assign([], Row) -> Row.

%%% Whole tables

tab2list(Table) -> ?ADMIT(Table, read), rows(entries(Table)).

entries(Table) ->
    case layout(Table) of
        {ordered_set, _} -> lists:keysort(1, '$prim':store_all(Table));
        _ -> '$prim':store_all(Table)
    end.

rows(Entries) when ?UNKNOWN(Entries) -> Entries;
rows([{_, Rows} | Entries]) -> Rows ++ rows(Entries);
rows([]) -> [].

foldl(Fun, Acc, Table) -> lists:foldl(Fun, Acc, tab2list(Table)).
foldr(Fun, Acc, Table) -> lists:foldr(Fun, Acc, tab2list(Table)).

first(Table) -> head(keys(Table)).
last(Table) -> head(keys_reversed(Table)).
next(Table, Key) -> step(Table, Key, keys(Table), up).
prev(Table, Key) -> step(Table, Key, keys_reversed(Table), down).

%% In an ordered table the key need not be there. Unknown keys have no place in its order.
step(Table, Key, Keys, Way) ->
    case layout(Table) of
        {ordered_set, _} when not ?UNKNOWN(Key) -> beyond(Key, Keys, Way);
        _ -> successor(Key, Keys)
    end.

beyond(Key, Keys, _) when ?UNKNOWN(Keys); ?UNKNOWN(hd(Keys)) -> successor(Key, Keys);
beyond(Key, [Other | Keys], Way) when Way =:= up, Other =< Key; Way =:= down, Other >= Key ->
    beyond(Key, Keys, Way);
beyond(_, Keys, _) -> head(Keys).

keys(Table) ->
    ?ADMIT(Table, read),
    case entries(Table) of
        Entries when ?UNKNOWN(Entries) -> Entries;
        Entries -> [Key || {Key, _} <- Entries]
    end.

keys_reversed(Table) ->
    case keys(Table) of
        Keys when ?UNKNOWN(Keys) -> Keys;
        Keys -> lists:reverse(Keys)
    end.

head(Keys) when ?UNKNOWN(Keys) -> '$prim':unknown();
head([Key | _]) -> Key;
head([]) -> '$end_of_table'.

successor(_, Keys) when ?UNKNOWN(Keys) -> '$prim':unknown();
successor(Key, Keys) -> successor(Key, Keys, Keys).

%% A walk that deletes as it goes has lost its place, and goes on with what is left.
successor(_, [], All) -> head(All);
successor(Key, [Key | Keys], _) -> head(Keys);
successor(Key, [_ | Keys], All) -> successor(Key, Keys, All).

%%% Patterns

match(Table, Pattern) -> select(Table, [{Pattern, [], ['$$']}]).

match_object(Table, Pattern) -> '$match_spec':filter(Pattern, tab2list(Table)).

match_delete(Table, Pattern) ->
    ?ADMIT(Table, write),
    delete_rows(Table, match_object(Table, Pattern)),
    true.

select(Table, Spec) -> '$match_spec':run(Spec, tab2list(Table)).
select_reverse(Table, Spec) -> select(Table, Spec).

select_count(Table, Spec) -> length('$match_spec':accepted(Spec, tab2list(Table))).

select_delete(Table, Spec) ->
    ?ADMIT(Table, write),
    Rows = '$match_spec':accepted(Spec, tab2list(Table)),
    delete_rows(Table, Rows),
    length(Rows).

delete_rows(_, Rows) when ?UNKNOWN(Rows) -> ok;
delete_rows(Table, Rows) -> [remove_row(Table, Row) || Row <- Rows].
