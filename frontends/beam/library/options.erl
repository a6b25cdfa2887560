%% Option lists as the models read them: what is unknown leaves the default in place.
-module('$options').
-include("library_model.hrl").

-export([value/3]).

value(_, Options, Default) when ?UNKNOWN(Options) -> Default;
value(Key, [Option | Rest], Default) when ?UNKNOWN(Option) -> value(Key, Rest, Default);
value(Key, [Key | _], _) -> true;
value(Key, [{Key, Value} | _], _) -> Value;
value(Key, [_ | Rest], Default) -> value(Key, Rest, Default);
value(_, _, Default) -> Default.
