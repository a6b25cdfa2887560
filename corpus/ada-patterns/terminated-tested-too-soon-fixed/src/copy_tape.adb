with TEXT_IO;
procedure COPY_TAPE is

   task READER is
      entry GET (BLOCK : out INTEGER);
   end READER;

   task WRITER is
      entry PUT (BLOCK : in INTEGER);
      entry CLOSE;
   end WRITER;

   B : INTEGER;

   task body READER is
   begin
      for I in 1 .. 2 loop
         accept GET (BLOCK : out INTEGER) do
            BLOCK := I;
         end GET;
      end loop;
      TEXT_IO.PUT_LINE ("REWINDING");
   end READER;

   task body WRITER is
   begin
      COPYING : loop
         select
            accept PUT (BLOCK : in INTEGER);
         or
            accept CLOSE;
            exit COPYING;
         end select;
      end loop COPYING;
   end WRITER;

begin
   for I in 1 .. 2 loop
      READER.GET (B);
      WRITER.PUT (B);
   end loop;
   while not READER'TERMINATED loop
      delay 0.01;
   end loop;
   if READER'TERMINATED then
      WRITER.CLOSE;
   end if;
end COPY_TAPE;
