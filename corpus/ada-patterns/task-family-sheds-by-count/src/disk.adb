procedure DISK is

   type URGENCY is (LOW, HIGH);

   task DRIVER is
      entry SEEK (URGENCY) (TRACK : in INTEGER);
   end DRIVER;

   task PAGER;

   task body DRIVER is
      ARM : INTEGER := 0;
   begin
      loop
         select
            accept SEEK (HIGH) (TRACK : in INTEGER) do
               ARM := TRACK;
            end SEEK;
         or
            when SEEK (HIGH)'COUNT = 0 =>
               accept SEEK (LOW) (TRACK : in INTEGER) do
                  ARM := TRACK;
               end SEEK;
         or
            terminate;
         end select;
      end loop;
   end DRIVER;

   task body PAGER is
   begin
      DRIVER.SEEK (HIGH) (7);
      DRIVER.SEEK (HIGH) (9);
   end PAGER;

begin
   for U in URGENCY loop
      DRIVER.SEEK (U) (TRACK => 1);
   end loop;
end DISK;
