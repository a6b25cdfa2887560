package Symbols is
   type Symbol is private;
   function Intern (Key : Character) return Symbol;
private
   type Symbol is new Natural;
end Symbols;
