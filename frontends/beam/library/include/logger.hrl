%% Stands in for kernel's header. Every level is taken to be enabled.

-define(LOCATION, #{mfa => {?MODULE, ?FUNCTION_NAME, ?FUNCTION_ARITY}, line => ?LINE, file => ?FILE}).

-define(LOG(Level, Message), logger:log(Level, Message)).
-define(LOG(Level, Format, Args), logger:log(Level, Format, Args)).
-define(LOG(Level, Format, Args, Metadata), logger:log(Level, Format, Args, Metadata)).

-define(LOG_EMERGENCY(Message), logger:emergency(Message)).
-define(LOG_EMERGENCY(Format, Args), logger:emergency(Format, Args)).
-define(LOG_EMERGENCY(Format, Args, Metadata), logger:emergency(Format, Args, Metadata)).

-define(LOG_ALERT(Message), logger:alert(Message)).
-define(LOG_ALERT(Format, Args), logger:alert(Format, Args)).
-define(LOG_ALERT(Format, Args, Metadata), logger:alert(Format, Args, Metadata)).

-define(LOG_CRITICAL(Message), logger:critical(Message)).
-define(LOG_CRITICAL(Format, Args), logger:critical(Format, Args)).
-define(LOG_CRITICAL(Format, Args, Metadata), logger:critical(Format, Args, Metadata)).

-define(LOG_ERROR(Message), logger:error(Message)).
-define(LOG_ERROR(Format, Args), logger:error(Format, Args)).
-define(LOG_ERROR(Format, Args, Metadata), logger:error(Format, Args, Metadata)).

-define(LOG_WARNING(Message), logger:warning(Message)).
-define(LOG_WARNING(Format, Args), logger:warning(Format, Args)).
-define(LOG_WARNING(Format, Args, Metadata), logger:warning(Format, Args, Metadata)).

-define(LOG_NOTICE(Message), logger:notice(Message)).
-define(LOG_NOTICE(Format, Args), logger:notice(Format, Args)).
-define(LOG_NOTICE(Format, Args, Metadata), logger:notice(Format, Args, Metadata)).

-define(LOG_INFO(Message), logger:info(Message)).
-define(LOG_INFO(Format, Args), logger:info(Format, Args)).
-define(LOG_INFO(Format, Args, Metadata), logger:info(Format, Args, Metadata)).

-define(LOG_DEBUG(Message), logger:debug(Message)).
-define(LOG_DEBUG(Format, Args), logger:debug(Format, Args)).
-define(LOG_DEBUG(Format, Args, Metadata), logger:debug(Format, Args, Metadata)).
