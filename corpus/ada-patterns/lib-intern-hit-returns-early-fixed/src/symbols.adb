with Ada.Containers.Ordered_Maps;
with GNAT.Semaphores; use GNAT.Semaphores;

package body Symbols is
   package Tables is new Ada.Containers.Ordered_Maps
     (Key_Type => Character, Element_Type => Symbol);

   Table : Tables.Map;
   Sem   : Binary_Semaphore
     (Initially_Available => True, Ceiling => Default_Ceiling);

   function Intern (Key : Character) return Symbol is
      Result : Symbol;
   begin
      Sem.Seize;
      if Table.Contains (Key) then
         Result := Table.Element (Key);
         Sem.Release;
         return Result;
      end if;
      Result := Symbol (Table.Length);
      Table.Insert (Key, Result);
      Sem.Release;
      return Result;
   end Intern;
end Symbols;
