with Ada.Finalization;
with GNAT.Semaphores; use GNAT.Semaphores;

procedure Ways_Out is
   Sem    : Binary_Semaphore (True, Default_Ceiling);
   Broken : exception;

   package Guards is
      type Guard is new Ada.Finalization.Limited_Controlled with null record;
      overriding procedure Initialize (G : in out Guard);
      overriding procedure Finalize (G : in out Guard);
   end Guards;

   package body Guards is
      overriding procedure Initialize (G : in out Guard) is
      begin
         Sem.Seize;
      end Initialize;
      overriding procedure Finalize (G : in out Guard) is
      begin
         Sem.Release;
      end Finalize;
   end Guards;

   type Way is (Early, Failing, Slow);

   procedure Work (How : Way) is
      G : Guards.Guard;
   begin
      case How is
         when Early   => return;
         when Failing => raise Broken;
         when Slow    => delay 0.1;
      end case;
   end Work;
begin
   Work (Early);
   begin
      Work (Failing);
   exception
      when Broken => null;
   end;
   select
      delay 0.02;
   then abort
      Work (Slow);
   end select;
   Work (Early);
end Ways_Out;
