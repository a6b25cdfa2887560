with Meters; use Meters;

procedure Estate is
   Street : aliased Meter (null);
   House  : aliased Meter (Street'Access);
   Shed   : Meter (House'Access);

   task Lathe;
   task body Lathe is
   begin
      Shed.Add (3);
   end Lathe;
begin
   House.Add (1);
   Street.Add (2);
end Estate;
