with Ada.Text_IO;

procedure Peterson is
   type Side is mod 2;
   type Flags is array (Side) of Boolean with Atomic_Components;

   Wants  : Flags := (others => False);
   Turn   : Side := 0 with Atomic;
   Shared : Natural := 0 with Volatile;

   procedure Bump (Me : Side) is
   begin
      Wants (Me) := True;
      Turn := Me + 1;
      while Wants (Me + 1) and then Turn /= Me loop
         delay 0.0;
      end loop;
      Shared := Shared + 1;
      Wants (Me) := False;
   end Bump;

   task type Runner (Me : Side);
   task body Runner is
   begin
      Bump (Me);
      Bump (Me);
   end Runner;
begin
   declare
      A : Runner (0);
      B : Runner (1);
   begin
      null;
   end;
   Ada.Text_IO.Put_Line (Shared'Img);
end Peterson;
