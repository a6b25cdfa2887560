generic
   type Element is private;
package GNAT.Bounded_Buffers is
   Default_Ceiling : constant := 0;
   type Store is array (Positive) of Element;

   protected type Bounded_Buffer (Capacity : Positive; Ceiling : Integer) is
      entry Insert (Item : Element);
      entry Remove (Item : out Element);
      function Empty return Boolean;
      function Full return Boolean;
      function Extent return Natural;
   private
      Items : Store;
      Used  : Natural := 0;
   end Bounded_Buffer;
end GNAT.Bounded_Buffers;

package body GNAT.Bounded_Buffers is
   protected body Bounded_Buffer is
      entry Insert (Item : Element) when Used < Capacity is
      begin
         Used := Used + 1;
         Items (Used) := Item;
      end Insert;

      entry Remove (Item : out Element) when Used > 0 is
      begin
         Item := Items (1);
         for Place in 1 .. Used loop
            Items (Place) := Items (Place + 1);
         end loop;
         Used := Used - 1;
      end Remove;

      function Empty return Boolean is (Used = 0);
      function Full return Boolean is (Used = Capacity);
      function Extent return Natural is (Used);
   end Bounded_Buffer;
end GNAT.Bounded_Buffers;
