with Ada.Text_IO, Pipes;

procedure Tally is
   P   : Pipes.Pipe;
   Sum : Integer := 0;
begin
   Summing : declare
      task Consumer;
      task body Consumer is
         X     : Integer;
         Ended : Boolean;
      begin
         loop
            P.Read (X, Ended);
            exit when Ended;
            Sum := Sum + X;
         end loop;
      end Consumer;
   begin
      P.Write (4);
      P.Write (7);
   end Summing;
   P.Close;
   Ada.Text_IO.Put_Line (Sum'Img);
end Tally;
