with Ada.Finalization;

package Scene.Sync is
   protected type Mutex is
      entry Enter;
      procedure Leave;
   private
      Holders : Natural range 0 .. 1 := 0;
   end Mutex;
   type Mutex_Ref is access Mutex;

   type Hold (M : Mutex_Ref) is limited private;
private
   type Hold (M : Mutex_Ref) is
     new Ada.Finalization.Limited_Controlled with null record;
   overriding procedure Initialize (H : in out Hold);
   overriding procedure Finalize (H : in out Hold);
end Scene.Sync;
