with Alarms;

package body Boiler is
   protected body Sensor is
      procedure Store (T : Celsius) is
      begin
         Value := T;
         if Latest > Limit then
            Alarms.Trip;
         end if;
      end Store;

      function Latest return Celsius is (Value);
   end Sensor;
end Boiler;
