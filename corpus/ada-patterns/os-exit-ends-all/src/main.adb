with GNAT.OS_Lib;
procedure Main is
 task S is entry E; end S;
 task body S is begin loop
  accept E;
 end loop; end S;
begin S.E;  end Main;

