package Registers is
   Request : Boolean := False;
   pragma Atomic (Request);

   Acknowledge : Boolean := False;
   pragma Volatile (Acknowledge);

   Data : Integer := 0;
   pragma Volatile (Data);
end Registers;
