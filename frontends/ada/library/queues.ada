with Ada.Containers.Synchronized_Queue_Interfaces;
generic
   with package Queue_Interfaces is new Ada.Containers.Synchronized_Queue_Interfaces (<>);
   Formals;
   Default_Ceiling : Integer := 0;
package Unit is
   type Store is array (Positive) of Queue_Interfaces.Element_Type;

   protected type Queue (Limit; Ceiling : Integer := 0) is new Queue_Interfaces.Queue with
      entry Enqueue (New_Item : Queue_Interfaces.Element_Type);
      entry Dequeue (Element : out Queue_Interfaces.Element_Type);
      function Current_Use return Natural;
      function Peak_Use return Natural;
   private
      Items : Store;
      Used  : Natural := 0;
   end Queue;
end Unit;

package body Unit is
   protected body Queue is
      entry Enqueue (New_Item : Queue_Interfaces.Element_Type) when Has_Room is
         Place : Positive := Used + 1;
      begin
         while Place > 1 and then Overtakes loop
            Items (Place) := Items (Place - 1);
            Place := Place - 1;
         end loop;
         Items (Place) := New_Item;
         Used := Used + 1;
      end Enqueue;

      entry Dequeue (Element : out Queue_Interfaces.Element_Type) when Used > 0 is
      begin
         Element := Items (1);
         for Place in 1 .. Used loop
            Items (Place) := Items (Place + 1);
         end loop;
         Used := Used - 1;
      end Dequeue;

      function Current_Use return Natural is (Used);

      --  Keeping the peak would double the states of every queue.
      function Peak_Use return Natural is (Ada.Containers.Unknown_Peak);
   end Queue;
end Unit;
