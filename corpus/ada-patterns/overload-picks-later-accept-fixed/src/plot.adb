with TEXT_IO; use TEXT_IO;
procedure PLOT is

   DEVICE_ERROR : exception;

   task PLOTTER is
      entry SET (PEN : in INTEGER);
      entry SET (SCALE : in FLOAT);
   end PLOTTER;

   task body PLOTTER is
   begin
      accept SET (PEN : in INTEGER) do
         PUT_LINE ("PEN" & INTEGER'IMAGE (PEN));
      end SET;
      select
         accept SET (SCALE : in FLOAT) do
            PUT_LINE ("SCALE" & INTEGER'IMAGE (INTEGER (SCALE)));
         end SET;
      or
         terminate;
      end select;
   end PLOTTER;

begin
   PLOTTER.SET (2);
   select
      PLOTTER.SET (2.0);
   or
      delay 30.0;
      raise DEVICE_ERROR;
   end select;
end PLOT;
