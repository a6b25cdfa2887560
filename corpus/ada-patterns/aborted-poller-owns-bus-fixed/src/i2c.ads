package I2C is
   protected Bus is
      entry Claim;
      procedure Yield;
   private
      Busy : Boolean := False;
   end Bus;

   task type Poller;
end I2C;
