with Toll; use Toll;

procedure Motorway is
   task Attendant;
   task body Attendant is
   begin
      for L in Lane range 1 .. 2 loop
         Booths.Open (L);
      end loop;
   end Attendant;
begin
   Plaza.Arrive (Axles => 2);
   Plaza.Arrive (Axles => 5);
end Motorway;
