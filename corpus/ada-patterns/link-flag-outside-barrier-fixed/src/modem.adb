package body Modem is
   Carrier : Boolean := False;
   pragma Atomic (Carrier);

   protected Link is
      procedure Set_Speed (Baud : Natural);
      entry Up (Baud : out Natural);
   private
      Speed : Natural := 0;
   end Link;

   protected body Link is
      procedure Set_Speed (Baud : Natural) is
      begin
         Speed := Baud;
      end Set_Speed;

      entry Up (Baud : out Natural) when Carrier is
      begin
         Baud := Speed;
      end Up;
   end Link;

   procedure Dial is
   begin
      Carrier := True;
      Link.Set_Speed (9_600);
   end Dial;

   procedure Await_Carrier (Baud : out Natural) is
   begin
      Link.Up (Baud);
   end Await_Carrier;
end Modem;
