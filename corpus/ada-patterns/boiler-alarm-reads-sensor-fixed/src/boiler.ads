package Boiler is
   subtype Celsius is Integer range 0 .. 200;
   Limit : constant Celsius := 120;

   protected Sensor is
      procedure Store (T : Celsius);
      function Latest return Celsius;
   private
      Value : Celsius := 20;
   end Sensor;
end Boiler;
