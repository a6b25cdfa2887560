%% Application, on the applications of OTP.
-module('Elixir.Application').
-include("library_model.hrl").

-export([start/1, start/2, stop/1, load/1, unload/1, ensure_loaded/1, ensure_started/1,
         ensure_started/2, ensure_all_started/1, ensure_all_started/2, started_applications/0,
         started_applications/1, put_env/3, put_env/4, put_all_env/1, put_all_env/2, delete_env/2,
         delete_env/3, get_env/2, get_env/3, get_all_env/1, fetch_env/2, 'fetch_env!'/2]).

start(Name) -> application:start(Name).
start(Name, Type) -> application:start(Name, Type).
stop(Name) -> application:stop(Name).
load(Name) -> application:load(Name).
unload(Name) -> application:unload(Name).
ensure_loaded(Name) -> application:load(Name).
ensure_started(Name) -> application:ensure_started(Name).
ensure_started(Name, Type) -> application:ensure_started(Name, Type).
ensure_all_started(Name) -> application:ensure_all_started(Name).
ensure_all_started(Name, Type) -> application:ensure_all_started(Name, Type).
started_applications() -> application:which_applications().
started_applications(Timeout) -> application:which_applications(Timeout).

put_env(Name, Key, Value) -> application:set_env(Name, Key, Value).
put_env(Name, Key, Value, Options) -> application:set_env(Name, Key, Value, Options).
put_all_env(Config) -> application:set_env(Config).
put_all_env(Config, Options) -> application:set_env(Config, Options).
delete_env(Name, Key) -> application:unset_env(Name, Key).
delete_env(Name, Key, Options) -> application:unset_env(Name, Key, Options).

get_env(Name, Key) -> get_env(Name, Key, nil).
get_env(Name, Key, Default) when ?IS(Default, nil) -> 'Elixir.Process':'$or_nil'(application:get_env(Name, Key, undefined));
get_env(Name, Key, Default) -> application:get_env(Name, Key, Default).
get_all_env(Name) -> application:get_all_env(Name).

fetch_env(Name, Key) ->
    case application:get_env(Name, Key) of
        {ok, _} = Found -> Found;
        _ -> error
    end.
'fetch_env!'(Name, Key) ->
    case application:get_env(Name, Key) of
        Found when ?UNKNOWN(Found) -> '$prim':opaque(setting, Name, Key);
        {ok, Value} -> Value;
        _ -> error(badarg)
    end.
