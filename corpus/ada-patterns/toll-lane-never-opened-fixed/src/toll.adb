package body Toll is
   protected body Booths is
      entry Pass (for L in Lane) (Axles : Positive) when L <= Open_Up_To is
      begin
         Takings := Takings + Axles;
      end Pass;

      procedure Open (L : Lane) is
      begin
         Open_Up_To := L;
      end Open;
   end Booths;

   protected body Plaza is
      entry Arrive (Axles : Positive) when True is
      begin
         if Axles > 2 then
            requeue Booths.Pass (Lane'Last);
         end if;
         requeue Booths.Pass (Lane'First);
      end Arrive;
   end Plaza;
end Toll;
