with Railway; use Railway;

procedure Timetable is
   task Express;
   task Freight;

   task body Express is
   begin
      Move (From => Station, To => Bridge);
   end Express;

   task body Freight is
   begin
      Move (To => Station, From => Bridge);
   end Freight;
begin
   null;
end Timetable;
