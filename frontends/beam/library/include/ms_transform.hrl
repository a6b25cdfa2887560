%% Stands in for stdlib's header. With no parse transform, ets:fun2ms/1 gives an unknown.
