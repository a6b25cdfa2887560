procedure Main is
 procedure Quit (Status : Integer) with Import, Convention => C, External_Name => "exit", No_Return;
 task S is entry E; end S;
 task body S is begin loop
  accept E;
 end loop; end S;
begin S.E; Quit (0); end Main;
