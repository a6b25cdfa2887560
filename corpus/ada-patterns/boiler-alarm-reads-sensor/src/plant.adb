with Boiler;

procedure Plant is
   Readings : constant array (1 .. 3) of Boiler.Celsius := (60, 85, 110);
begin
   for R of Readings loop
      Boiler.Sensor.Store (R);
   end loop;
end Plant;
