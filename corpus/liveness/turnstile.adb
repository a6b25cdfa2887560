--  Two workers of one type share a protected lock.
--
--  safe: --fairness none --ltl [] !(at(Workers(1), Inside) && at(Workers(2), Inside))
--  safe: --fairness none --ltl [] !(Workers(1).Phase = Working && Workers(2).Phase = Working)
--  safe: --fairness none --ltl [] (Worker#1.Phase = Working -> Gate.Busy)
--  safe: --ltl [] (Workers(1).Phase = Waiting -> <> Workers(1).Phase = Working)
--  violated: --fairness none --ltl [] (Workers(1).Phase = Waiting -> <> Workers(1).Phase = Working)
--  safe: --ltl [] <> at(Worker#2, Inside)
--  violated: --ltl [] (Workers(1).Phase = Resting || Workers(2).Phase = Resting)
--  violated: --ltl <> done(Workers)
--  safe: --ltl [] (at(Worker, Gate.Leave) -> <> !Gate.Busy)
procedure Turnstile is
   type Phases is (Resting, Waiting, Working);

   protected Gate is
      entry Enter;
      procedure Leave;
   private
      Busy : Boolean := False;
   end Gate;

   protected body Gate is
      entry Enter when not Busy is
      begin
         Busy := True;
      end Enter;

      procedure Leave is
      begin
         Busy := False;
      end Leave;
   end Gate;

   task type Worker;

   task body Worker is
      Phase : Phases := Resting;
   begin
      loop
         Phase := Waiting;
         Gate.Enter;
         <<Inside>> Phase := Working;
         Phase := Resting;
         Gate.Leave;
      end loop;
   end Worker;

   Workers : array (1 .. 2) of Worker;
begin
   null;
end Turnstile;
