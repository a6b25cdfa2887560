with Ada.Text_IO; use Ada.Text_IO;

procedure Launch is
   protected Telemetry is
      procedure Report;
      entry Await_Ignition;
   private
      Lit : Boolean := False;
   end Telemetry;

   protected body Telemetry is
      procedure Report is
      begin
         Lit := True;
      end Report;
      entry Await_Ignition when Lit is
      begin
         null;
      end Await_Ignition;
   end Telemetry;

   task Igniter is
      entry Arm;
   end Igniter;

   task body Igniter is
   begin
      Put_Line ("self test");
      accept Arm;
      Telemetry.Report;
   end Igniter;

   Armed : Boolean := False;
begin
   while not Armed loop
      select
         Igniter.Arm;
         Armed := True;
      else
         delay 0.01;
      end select;
      exit when Armed;
   end loop;
   Telemetry.Await_Ignition;
end Launch;
