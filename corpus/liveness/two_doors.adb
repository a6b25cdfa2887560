--  Fairness is about the callers of one entry. A select may prefer another entry for ever.
--
--  violated: --ltl <> done(Guest)
--  violated: --queues any --ltl <> done(Guest)
--  safe: --ltl [] <> at(Courier, Ring)
--  safe: --ltl [] <> !at(Courier, Ring)
--  violated: --fairness none --ltl [] at(Courier, Ring)
procedure Two_Doors is
   task Porter is
      entry Front;
      entry Back;
   end Porter;
   task Courier;
   task Guest;

   task body Porter is
   begin
      loop
         select
            accept Front;
         or
            accept Back;
         end select;
      end loop;
   end Porter;

   task body Courier is
   begin
      loop
         <<Ring>> Porter.Back;
      end loop;
   end Courier;

   task body Guest is
   begin
      <<Knock>> Porter.Front;
   end Guest;
begin
   null;
end Two_Doors;
