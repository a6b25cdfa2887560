with GNAT.OS_Lib;
procedure Main is
 task S is entry E; end S;
 task body S is begin loop
  accept E;
 end loop; end S;
begin S.E; GNAT.OS_Lib.OS_Exit (0); end Main;

