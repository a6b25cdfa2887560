with Ada.Text_IO;

procedure Council is
   protected type Chamber (Quorum : Positive) is
      entry Convene;
   private
      In_Session : Boolean := False;
   end Chamber;

   protected body Chamber is
      entry Convene when Convene'Count >= Quorum or else In_Session is
      begin
         In_Session := Convene'Count > 0;
      end Convene;
   end Chamber;

   Hall : Chamber (Quorum => 4);

   task type Member;
   task body Member is
   begin
      Hall.Convene;
   end Member;

   Benches : array (Character range 'A' .. 'B') of Member;
begin
   Hall.Convene;
   Ada.Text_IO.Put_Line ("in session");
end Council;
