package body I2C is
   protected body Bus is
      entry Claim when not Busy is
      begin
         Busy := True;
      end Claim;
      procedure Yield is
      begin
         Busy := False;
      end Yield;
   end Bus;

   task body Poller is
   begin
      loop
         Bus.Claim;
         delay 0.01;  --  conversion time
         Bus.Yield;
         delay 0.01;
      end loop;
   end Poller;
end I2C;
