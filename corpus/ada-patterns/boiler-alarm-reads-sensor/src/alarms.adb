with Boiler;

package body Alarms is
   procedure Trip is
   begin
      Tripped_At := Boiler.Sensor.Latest;
   end Trip;
end Alarms;
