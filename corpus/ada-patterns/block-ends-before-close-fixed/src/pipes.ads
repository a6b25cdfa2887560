with Ada.Containers.Doubly_Linked_Lists;

package Pipes is
   package Lists is new Ada.Containers.Doubly_Linked_Lists (Integer);

   protected type Pipe is
      procedure Write (X : Integer);
      procedure Close;
      entry Read (X : out Integer; Ended : out Boolean);
   private
      Data   : Lists.List;
      Closed : Boolean := False;
   end Pipe;
end Pipes;
