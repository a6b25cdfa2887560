procedure GOSSIP is

   task EAST is
      entry NEWS;
   end EAST;

   task WEST is
      entry NEWS;
   end WEST;

   task body EAST is
   begin
      for ROUND in 1 .. 3 loop
         select
            WEST.NEWS;
         or
            delay 0.01;
         end select;
         select
            accept NEWS;
         or
            delay 0.01;
         end select;
      end loop;
   exception
      when TASKING_ERROR => null;
   end EAST;

   task body WEST is
   begin
      for ROUND in 1 .. 3 loop
         exit when not EAST'CALLABLE;
         select
            EAST.NEWS;
         else
            select
               accept NEWS;
            or
               delay 0.02;
            end select;
         end select;
      end loop;
   exception
      when TASKING_ERROR => null;
   end WEST;

begin
   null;
end GOSSIP;
