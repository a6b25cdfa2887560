package Ada.Synchronous_Barriers is
   subtype Barrier_Limit is Positive;

   protected type Synchronous_Barrier (Release_Threshold : Barrier_Limit) is
      entry Wait_For_Release (Notified : out Boolean);
   private
      Leaving : Natural := 0;
   end Synchronous_Barrier;

   procedure Wait_For_Release (The_Barrier : in out Synchronous_Barrier; Notified : out Boolean);
end Ada.Synchronous_Barriers;

package body Ada.Synchronous_Barriers is
   protected body Synchronous_Barrier is
      entry Wait_For_Release (Notified : out Boolean)
        when Leaving > 0 or Wait_For_Release'Count = Release_Threshold is
      begin
         Leaving  := Wait_For_Release'Count;
         Notified := Leaving = 0;
      end Wait_For_Release;
   end Synchronous_Barrier;

   procedure Wait_For_Release (The_Barrier : in out Synchronous_Barrier; Notified : out Boolean) is
   begin
      The_Barrier.Wait_For_Release (Notified);
   end Wait_For_Release;
end Ada.Synchronous_Barriers;
