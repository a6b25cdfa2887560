--  A regular keeps the clerk busy until the manager's one call closes the office.
--
--  safe: --ltl <> done(Clerk)
--  safe: --queues any --ltl <> done(Clerk)
--  violated: --fairness justice --ltl <> done(Clerk)
--  safe: --fairness justice --queues fifo --ltl <> done(Clerk)
--  violated: --fairness none --ltl <> done(Clerk)
--  safe: --ltl <> done(Ticket_Office)
--  safe: --fairness none --ltl [] (!Clerk.Open -> [] !Clerk.Open)
--  safe: --fairness none --ltl Clerk.Open && Clerk.Served = 0
--  safe: --ltl [] (at(Manager, Closing) -> <> !at(Manager, Closing))
--  violated: --fairness justice --ltl [] (at(Manager, Closing) -> <> !at(Manager, Closing))
--  violated: --ltl <> Served = 2
--  violated: --ltl [] Served < 2
--  safe: --ltl [] served <= LIMIT
--  safe: --ltl <> [] (done(clerk) && !CLERK.open)
procedure Ticket_Office is
   Limit : constant := 2;

   task Clerk is
      entry Ask (Close : Boolean; Again : out Boolean);
   end Clerk;
   task Regular;
   task Manager;

   task body Clerk is
      Open   : Boolean := True;
      Served : Natural := 0;
   begin
      loop
         select
            accept Ask (Close : Boolean; Again : out Boolean) do
               if Close then
                  Open := False;
               elsif Served < Limit then
                  Served := Served + 1;
               end if;
               Again := Open;
            end Ask;
         or
            terminate;
         end select;
      end loop;
   end Clerk;

   task body Regular is
      Again : Boolean := True;
   begin
      while Again loop
         Clerk.Ask (False, Again);
      end loop;
   end Regular;

   task body Manager is
      Again : Boolean;
   begin
      <<Closing>> Clerk.Ask (True, Again);
   end Manager;
begin
   null;
end Ticket_Office;
