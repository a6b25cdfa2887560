package body Monitors is
   procedure Enter is
   begin
      Sem.Seize;
   end Enter;

   procedure Leave is
   begin
      Sem.Release;
   end Leave;
end Monitors;
