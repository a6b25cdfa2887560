procedure Exclusively is
begin
   Monitor.Enter;
   Action;
   Monitor.Leave;
end Exclusively;
