package GNAT.Semaphores is
   Default_Ceiling : constant := 0;

   protected type Counting_Semaphore (Initial_Value : Natural; Ceiling : Integer) is
      entry Seize;
      procedure Release;
   private
      Permits : Natural := Initial_Value;
   end Counting_Semaphore;

   protected type Binary_Semaphore (Initially_Available : Boolean; Ceiling : Integer) is
      entry Seize;
      procedure Release;
   private
      Is_Free : Boolean := Initially_Available;
   end Binary_Semaphore;
end GNAT.Semaphores;

package body GNAT.Semaphores is
   protected body Counting_Semaphore is
      entry Seize when Permits /= 0 is
      begin
         Permits := Permits - 1;
      end Seize;

      procedure Release is
      begin
         Permits := Permits + 1;
      end Release;
   end Counting_Semaphore;

   protected body Binary_Semaphore is
      entry Seize when Is_Free is
      begin
         Is_Free := False;
      end Seize;

      procedure Release is
      begin
         Is_Free := True;
      end Release;
   end Binary_Semaphore;
end GNAT.Semaphores;
