--  The parts of records and arrays, from their first values to after the end of their scope.
--
--  safe: --ltl Stock(Red) = 3 && Stock(Blue) = 1 && Total.Count = 4
--  safe: --ltl [] (Stock(Red) >= 2 && Stock(Green) = 1)
--  safe: --ltl <> [] (Stock(Red) + Stock(Blue) = Total.Count && Total.Last = Blue)
--  violated: --ltl [] Stock(Red) + Stock(Blue) = Total.Count
--  safe: --ltl <> [] Move.Steps = 2
--  safe: --ltl !at(Ledger, Move) U (at(Ledger, Move) && Stock(Red) = 3)
--  safe: --ltl <> at(Ledger, Audit)
--  violated: --ltl [] Round /= 2
procedure Ledger is
   type Colour is (Red, Green, Blue);
   type Summary is record
      Count : Natural := 4;
      Last  : Colour := Red;
   end record;

   Stock : array (Colour) of Natural := (Red => 3, others => 1);
   Total : Summary;

   procedure Move (From, To : Colour) is
      Steps : Natural := 0;
   begin
      Stock (From) := Stock (From) - 1;
      Steps := Steps + 1;
      Stock (To) := Stock (To) + 1;
      Steps := Steps + 1;
      Total.Last := To;
   end Move;
begin
   Move (Red, Blue);
   Audit :
   for Round in 1 .. 3 loop
      null;
   end loop Audit;
end Ledger;
