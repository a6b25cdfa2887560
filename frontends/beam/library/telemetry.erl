%% The telemetry library, whose handlers run in the process that emits an event.
-module(telemetry).
-include("library_model.hrl").

-export([attach/4, attach_many/4, detach/1, execute/2, execute/3, span/3]).

-ifdef(TELEMETRY_HANDLERS).
-atomic([attach_many/4, detach/1]).

%% Maps `handlers` to a list of {Id, Event, Fun, Config}.
-define(STATE, '$telemetry').
-endif.

attach(Id, Event, Fun, Config) -> attach_many(Id, [Event], Fun, Config).

execute(Event, Measurements) -> execute(Event, Measurements, #{}).

span(Prefix, Metadata, Fun) ->
    execute(Prefix ++ [start], '$prim':unknown(), Metadata),
    try Fun() of
        Outcome ->
            execute(Prefix ++ [stop], '$prim':unknown(), '$prim':unknown()),
            element(1, Outcome)
    catch
        Class:Reason ->
            execute(Prefix ++ [exception], '$prim':unknown(), Metadata),
            erlang:raise(Class, Reason, [])
    end.

-ifdef(TELEMETRY_HANDLERS).
attach_many(_, Events, Fun, Config) when ?UNKNOWN(Events) -> ?CUT, '$prim':escape({Fun, Config});
attach_many(Id, Events, Fun, Config) ->
    case [Own || {Own, _, _, _} <- attached(), ?IS(Own, Id)] of
        [] -> '$prim':store_put(?STATE, handlers, attached() ++ [{Id, Event, Fun, Config} || Event <- Events]);
        _ -> {error, already_exists}
    end.

detach(Id) ->
    Before = attached(),
    case [Handler || Handler <- Before, not ?IS(element(1, Handler), Id)] of
        Before -> {error, not_found};
        Left -> '$prim':store_put(?STATE, handlers, Left)
    end.

attached() ->
    case '$prim':store_get(?STATE, handlers) of
        {ok, Handlers} -> Handlers;
        _ -> []
    end.

%% A search may leave out the start-up that attaches a handler.
execute(Event, _, _) when ?UNKNOWN(Event) -> ?CUT, ok;
execute(Event, Measurements, Metadata) ->
    case '$prim':store_get(?STATE, handlers) of
        {ok, Handlers} ->
            [catch Fun(Event, Measurements, Metadata, Config) || {_, Own, Fun, Config} <- Handlers, ?IS(Own, Event)];
        _ ->
            ?IF_CLOSED(ok, catch '$telemetry_handlers':run(Event, Measurements, Metadata))
    end,
    ok.
-else.
attach_many(_, _, Fun, Config) -> '$prim':escape({Fun, Config}).
detach(_) -> '$prim':unknown().

%% Code that is not scanned may have attached a handler.
execute(_, _, Metadata) -> ?IF_CLOSED(ok, '$prim':escape(Metadata)).
-endif.
