with Ada.Text_IO;
with Registers; use Registers;

procedure Host is
   task Device;

   task body Device is
   begin
      while not Request loop null; end loop;
      Data := 42;
      Acknowledge := True;
   end Device;
begin
   Request := True;
   loop exit when Acknowledge; end loop;
   Ada.Text_IO.Put_Line (Integer'Image (Data));
end Host;
