package body Rings is
   protected body Ring is
      entry Put (X : Item) when (Tail + 1) mod Size /= Head is
      begin
         Data (Tail) := X;
         Tail := (Tail + 1) mod Size;
      end Put;

      entry Get (X : out Item) when Head /= Tail is
      begin
         X := Data (Head);
         Head := (Head + 1) mod Size;
      end Get;
   end Ring;
end Rings;
