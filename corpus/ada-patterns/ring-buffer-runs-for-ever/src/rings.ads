generic
   type Item is private;
   Size : Positive;
package Rings is
   type Slots is array (Natural range <>) of Item;
   protected Ring is
      entry Put (X : Item);
      entry Get (X : out Item);
   private
      Data       : Slots (0 .. Size - 1);
      Head, Tail : Natural := 0;
   end Ring;
end Rings;
