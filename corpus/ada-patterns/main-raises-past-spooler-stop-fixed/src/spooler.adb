package body SPOOLER is

   task DAEMON is
      entry SUBMIT (N : in INTEGER);
      entry QUIT;
   end DAEMON;

   task body DAEMON is
   begin
      loop
         select
            accept SUBMIT (N : in INTEGER);
         or
            accept QUIT;
            exit;
         end select;
      end loop;
   end DAEMON;

   procedure PRINT (PAGES : in INTEGER) is
   begin
      if PAGES < 1 then
         raise BAD_FORM;
      end if;
      DAEMON.SUBMIT (PAGES);
   end PRINT;

   procedure SHUT_DOWN is
   begin
      DAEMON.QUIT;
   end SHUT_DOWN;

end SPOOLER;
