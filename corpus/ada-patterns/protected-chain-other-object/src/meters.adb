package body Meters is
   protected body Meter is
      procedure Add (N : Natural) is
      begin
         Sum := Meter.Total + N;
         if Parent /= null then
            Parent.Add (N);
         end if;
      end Add;

      function Total return Natural is
      begin
         return Sum;
      end Total;
   end Meter;
end Meters;
