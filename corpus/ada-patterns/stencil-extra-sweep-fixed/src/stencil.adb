with Ada.Synchronous_Barriers; use Ada.Synchronous_Barriers;
with Ada.Text_IO;

procedure Stencil is
   Sweeps : constant := 2;
   Fence  : Synchronous_Barrier (Release_Threshold => 2);
   Grid   : array (Boolean) of Float := (others => 8.0);

   procedure Relax (Upper : Boolean) is
      Last_In : Boolean;
   begin
      Grid (Upper) := Grid (Upper) / 2.0;
      Wait_For_Release (The_Barrier => Fence, Notified => Last_In);
      if Last_In then
         Ada.Text_IO.Put_Line ("sweep done");
      end if;
   end Relax;

   task Partner;
   task body Partner is
   begin
      for S in 1 .. Sweeps loop
         Relax (Upper => True);
      end loop;
   end Partner;
begin
   for S in 1 .. Sweeps loop
      Relax (Upper => False);
   end loop;
end Stencil;
