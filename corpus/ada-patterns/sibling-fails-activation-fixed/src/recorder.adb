with Ada.Text_IO; use Ada.Text_IO;

procedure Recorder is
   No_Device : exception;

   function Open_Port (Number : Natural) return Natural is
   begin
      if Number not in 1 .. 4 then
         raise No_Device with "no such port";
      end if;
      return 100 + Number;
   end Open_Port;

   task type Channel (Port : Natural) is
      entry Start;
   end Channel;

   task body Channel is
      Handle : constant Natural := Open_Port (Port);
   begin
      accept Start;
      Put_Line ("recording on" & Handle'Img);
   exception
      when No_Device => Put_Line ("channel disabled");
   end Channel;

   Left  : Channel (Port => 1);
   Right : Channel (Port => 2);
begin
   Left.Start;
   Right.Start;
exception
   when Tasking_Error =>
      Put_Line ("could not start");
end Recorder;
