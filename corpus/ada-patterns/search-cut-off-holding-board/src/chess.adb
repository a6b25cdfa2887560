with Ada.Text_IO;
with GNAT.Semaphores;

procedure Chess is
   package GS renames GNAT.Semaphores;

   Board : GS.Counting_Semaphore (1, GS.Default_Ceiling);
   Best  : Natural := 0 with Volatile;

   procedure Deepen is
   begin
      for Ply in 1 .. 3 loop
         delay 0.02;
         Best := Ply;
      end loop;
   end Deepen;
begin
   select
      delay 0.03;
      Ada.Text_IO.Put_Line ("out of time");
   then abort
      Board.Seize;
      Deepen;
      Board.Release;
   end select;

   Board.Seize;
   Ada.Text_IO.Put_Line ("playing move" & Best'Img);
   Board.Release;
end Chess;
