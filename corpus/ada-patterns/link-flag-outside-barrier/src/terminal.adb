with Ada.Text_IO;
with Modem;

procedure Terminal is
   task Dialler;
   task body Dialler is
   begin
      Modem.Dial;
   end Dialler;

   Baud : Natural;
begin
   Modem.Await_Carrier (Baud);
   Ada.Text_IO.Put_Line ("CONNECT" & Natural'Image (Baud));
end Terminal;
