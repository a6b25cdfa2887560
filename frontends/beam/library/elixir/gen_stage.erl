%% The GenStage package. Demand is not counted: a producer is asked once for each consumer, and all
%% its consumers get all its events. Each step gives {State, Consumers}.
-module('Elixir.GenStage').
-include("library_model.hrl").

-export([start/2, start/3, start_link/2, start_link/3, stop/1, stop/2, stop/3, call/2, call/3, cast/2,
         reply/2, sync_subscribe/2, sync_subscribe/3, async_subscribe/2, async_info/2, '$resume'/4]).

-server_loop([loop/4]).
-resumes(['$resume'/4]).

-callback init(term()) -> term().
-callback handle_call(term(), term(), term()) -> term().
-callback handle_cast(term(), term()) -> term().
-callback handle_info(term(), term()) -> term().
-callback handle_demand(term(), term()) -> term().
-callback handle_events(term(), term(), term()) -> term().
-callback handle_subscribe(term(), term(), term(), term()) -> term().
-callback handle_cancel(term(), term(), term()) -> term().
-callback terminate(term(), term()) -> term().
-callback code_change(term(), term(), term()) -> term().
-callback format_discarded(term(), term()) -> term().
-callback format_status(term(), term()) -> term().

start(Mod, Arg) -> launch(nolink, Mod, Arg, []).
start(Mod, Arg, Options) -> launch(nolink, Mod, Arg, Options).
start_link(Mod, Arg) -> launch(link, Mod, Arg, []).
start_link(Mod, Arg, Options) -> launch(link, Mod, Arg, Options).

stop(Stage) -> 'Elixir.GenServer':stop(Stage).
stop(Stage, Reason) -> 'Elixir.GenServer':stop(Stage, Reason).
stop(Stage, Reason, Timeout) -> 'Elixir.GenServer':stop(Stage, Reason, Timeout).

call(Stage, Request) -> 'Elixir.GenServer':call(Stage, Request, 5000).
call(Stage, Request, Timeout) -> 'Elixir.GenServer':call(Stage, Request, Timeout).
cast(Stage, Request) -> 'Elixir.GenServer':cast(Stage, Request).
reply(From, Reply) -> gen:reply(From, Reply).

sync_subscribe(Stage, Options) -> sync_subscribe(Stage, Options, 5000).
sync_subscribe(Stage, Options, Timeout) ->
    gen:'$call'({'Elixir.GenServer', call}, Stage, '$gen_subscribe', {subscribe, Options}, Timeout).
async_subscribe(Stage, Options) ->
    gen:'$send'(Stage, undefined, {'$gen_subscribe', nobody, {subscribe, Options}}).

async_info(Stage, Message) -> gen:'$send'(Stage, Message, Message).

'$resume'(Parent, Mod, State, _) -> loop(Parent, Mod, State, []).

%%% Internal

launch(Link, Mod, Arg, Options) ->
    Name = 'Elixir.GenServer':'$name'(Options),
    gen:'$start'(Link, Name, Options, fun(Parent) -> initialize(Parent, Name, Mod, Arg) end).

initialize(Parent, Name, Mod, Arg) ->
    ?CUT,
    State =
        case Mod:init(Arg) of
            Result when ?UNKNOWN(Result) -> '$prim':unknown();
            {Kind, Initial} when Kind =/= stop -> Initial;
            {_, Initial, Options} ->
                subscribe_all('Elixir.Keyword':'$option'(Options, subscribe_to, []), Mod, Initial);
            Result -> gen:'$refuse'(Name, Result)
        end,
    proc_lib:init_ack({ok, self()}),
    loop(Parent, Mod, State, []).

subscribe_all(Producers, _, State) when ?UNKNOWN(Producers); Producers =:= [] -> State;
subscribe_all([{Producer, Options} | Others], Mod, State) when is_list(Options) ->
    subscribe_all(Others, Mod, subscribe(Producer, Options, Mod, State));
subscribe_all([Producer | Others], Mod, State) ->
    subscribe_all(Others, Mod, subscribe(Producer, [], Mod, State)).

subscribe(Producer, Options, Mod, State) ->
    gen:'$send'(Producer, undefined, {'$gen_producer', {subscriber, self(), Options}}),
    element(2, Mod:handle_subscribe(producer, Options, '$prim':unknown(), State)).

loop(Parent, Mod, State, Consumers) ->
    {Next, All} =
        receive
            Message ->
                case Message of
                    _ when ?UNKNOWN(Message) -> on_info(Message, Mod, State, Consumers);
                    {'$gen_call', From, Request} -> on_call(Request, From, Mod, State, Consumers);
                    {'$gen_cast', Request} -> on_cast(Request, Mod, State, Consumers);
                    {'$gen_consumer', Batch} -> on_events(Batch, Mod, State, Consumers);
                    {'$gen_producer', Order} -> on_consumer(Order, Mod, State, Consumers);
                    {'$gen_subscribe', From, Order} -> {on_subscribe(Order, From, Mod, State), Consumers};
                    {system, _, {terminate, Reason}} -> terminate(Reason, Mod, State);
                    {system, From, Request} ->
                        {sys:'$answer'(Request, From, {gen_stage, none, Parent}, State), Consumers};
                    {'EXIT', Pid, Reason} when ?IS(Pid, Parent) -> terminate(Reason, Mod, State);
                    _ -> on_info(Message, Mod, State, Consumers)
                end
        end,
    loop(Parent, Mod, Next, All).

on_call(Request, From, Mod, State, Consumers) ->
    case Mod:handle_call(Request, From, State) of
        Result when ?UNKNOWN(Result) ->
            gen:reply(From, '$prim':unknown()),
            {State, Consumers};
        {reply, Reply, Events, Next} ->
            gen:reply(From, Reply),
            emit(Events, Next, Consumers);
        {reply, Reply, Events, Next, _} ->
            gen:reply(From, Reply),
            emit(Events, Next, Consumers);
        {stop, Reason, Reply, Next} ->
            try terminate(Reason, Mod, Next) after gen:reply(From, Reply) end;
        Result ->
            proceed(Result, Mod, State, Consumers)
    end.

on_cast(Request, Mod, State, Consumers) -> proceed(Mod:handle_cast(Request, State), Mod, State, Consumers).
on_info(Info, Mod, State, Consumers) -> proceed(Mod:handle_info(Info, State), Mod, State, Consumers).
on_events({events, Events}, Mod, State, Consumers) ->
    proceed(Mod:handle_events(Events, '$prim':unknown(), State), Mod, State, Consumers).

on_subscribe({subscribe, Options}, From, Mod, State) ->
    Next = subscribe('Elixir.Keyword':get(Options, to), Options, Mod, State),
    ?IS(From, nobody) orelse gen:reply(From, {ok, '$prim':unknown()}),
    Next.

on_consumer({subscriber, Consumer, Options}, Mod, State, Consumers) ->
    Next = element(2, Mod:handle_subscribe(consumer, Options, {Consumer, '$prim':unknown()}, State)),
    case '$prim':is_exported(Mod, handle_demand, 2) of
        true -> proceed(Mod:handle_demand('$prim':unknown(), Next), Mod, Next, [Consumer | Consumers]);
        false -> {Next, [Consumer | Consumers]}
    end.

proceed(Result, _, State, Consumers) when ?UNKNOWN(Result) -> {State, Consumers};
proceed({noreply, Events, Next}, _, _, Consumers) -> emit(Events, Next, Consumers);
proceed({noreply, Events, Next, _}, _, _, Consumers) -> emit(Events, Next, Consumers);
proceed({stop, Reason, Next}, Mod, _, _) -> terminate(Reason, Mod, Next);
proceed(_, Mod, State, _) -> terminate({bad_return_value, '$prim':unknown()}, Mod, State).

emit(Events, State, Consumers) ->
    ?IS(Events, []) orelse ['$prim':send(Pid, {'$gen_consumer', {events, Events}}) || Pid <- Consumers],
    {State, Consumers}.

terminate(Reason, Mod, State) ->
    '$prim':is_exported(Mod, terminate, 2) andalso Mod:terminate(Reason, State),
    exit(Reason).
