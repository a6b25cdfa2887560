package Toll is
   type Lane is range 1 .. 3;

   protected Booths is
      entry Pass (Lane) (Axles : Positive);
      procedure Open (L : Lane);
   private
      Open_Up_To : Lane'Base := 0;
      Takings    : Natural := 0;
   end Booths;

   protected Plaza is
      entry Arrive (Axles : Positive);
   end Plaza;
end Toll;
