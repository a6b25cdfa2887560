with Ada.Text_IO;
with I2C; use I2C;

procedure Power_Down is
   Gyro : Poller;
begin
   delay 0.05;
   if Gyro'Callable then
      abort Gyro;
   end if;
   Bus.Claim;
   Ada.Text_IO.Put_Line ("devices asleep");
   Bus.Yield;
end Power_Down;
