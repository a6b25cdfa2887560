with Ada.Containers.Vectors;

package body Blit is
   type Buffer_Id is range 1 .. 2;
   package Id_Vectors is new Ada.Containers.Vectors (Positive, Buffer_Id);

   protected Pool is
      entry Borrow (B : out Buffer_Id);
      procedure Give_Back (B : Buffer_Id);
   private
      Spare : Id_Vectors.Vector;
   end Pool;

   protected body Pool is
      entry Borrow (B : out Buffer_Id) when Natural (Spare.Length) > 0 is
      begin
         B := Spare.Last_Element;
         Spare.Delete_Last;
      end Borrow;

      procedure Give_Back (B : Buffer_Id) is
      begin
         Spare.Append (B);
      end Give_Back;
   end Pool;

   procedure Copy is
      Source, Target : Buffer_Id;
   begin
      Pool.Borrow (Source);
      Pool.Borrow (Target);
      Pool.Give_Back (Target);
      Pool.Give_Back (Source);
   end Copy;
begin
   for B in Buffer_Id loop
      Pool.Give_Back (B);
   end loop;
end Blit;
