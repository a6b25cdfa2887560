%% Stands in for kernel's header.

-record(hostent, {h_name, h_aliases = [], h_addrtype, h_length, h_addr_list = []}).
