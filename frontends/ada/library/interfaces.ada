package Interfaces is
   type Integer_8 is range -2 ** 7 .. 2 ** 7 - 1;
   type Integer_16 is range -2 ** 15 .. 2 ** 15 - 1;
   type Integer_32 is range -2 ** 31 .. 2 ** 31 - 1;
   type Unsigned_8 is mod 2 ** 8;
   type Unsigned_16 is mod 2 ** 16;
   type Unsigned_32 is mod 2 ** 32;

   function Shift_Left (Value : Unsigned_8; Amount : Natural) return Unsigned_8 is (Value * 2 ** Amount);
   function Shift_Left (Value : Unsigned_16; Amount : Natural) return Unsigned_16 is (Value * 2 ** Amount);
   function Shift_Left (Value : Unsigned_32; Amount : Natural) return Unsigned_32 is (Value * 2 ** Amount);
   function Shift_Right (Value : Unsigned_8; Amount : Natural) return Unsigned_8 is
     (if Amount < 8 then Value / 2 ** Amount else 0);
   function Shift_Right (Value : Unsigned_16; Amount : Natural) return Unsigned_16 is
     (if Amount < 16 then Value / 2 ** Amount else 0);
   function Shift_Right (Value : Unsigned_32; Amount : Natural) return Unsigned_32 is
     (if Amount < 32 then Value / 2 ** Amount else 0);
end Interfaces;
