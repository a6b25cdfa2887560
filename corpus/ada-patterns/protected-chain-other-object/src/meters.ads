package Meters is
   type Sink is protected interface;
   procedure Add (S : in out Sink; N : Natural) is abstract;

   protected type Meter (Parent : access Sink'Class) is new Sink with
      overriding procedure Add (N : Natural);
      function Total return Natural;
   private
      Sum : Natural := 0;
   end Meter;
end Meters;
