package Table is procedure Put (Key : Natural); end Table;
