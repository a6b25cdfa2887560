with Ada.Text_IO; use Ada.Text_IO;

procedure Ping is
   protected Wire is
      entry Probe (Host : Positive);
      procedure Echo (Host : Positive);
   private
      entry Await_Echo (Host : Positive);
      Asked, Heard : Natural := 0;
   end Wire;

   protected body Wire is
      entry Probe (Host : Positive) when Await_Echo'Count = 0 is
      begin
         Asked := Host;
         requeue Await_Echo;
      end Probe;

      entry Await_Echo (Host : Positive) when Heard = Asked is
      begin
         Asked := 0;
      end Await_Echo;

      procedure Echo (Host : Positive) is
      begin
         Heard := Host;
      end Echo;
   end Wire;

   task Network;
   task body Network is
   begin
      Wire.Echo (Host => 1);
   end Network;
begin
   for Host in 1 .. 2 loop
      select
         Wire.Probe (Host);
         Put_Line ("alive");
      or
         delay 0.05;
         Put_Line ("silent");
      end select;
   end loop;
end Ping;
