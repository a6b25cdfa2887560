with Alarm; use Alarm; with Ada.Real_Time;
procedure Main is begin
 Ev.Set_Handler (Ada.Real_Time.Milliseconds (10), Bell.Ring'Access);
 Bell.Wait;
 
 Bell.Wait;
end Main;
