package body Railway is
   protected type Token is
      entry Reserve;
      procedure Clear;
   private
      Occupied : Boolean := False;
   end Token;

   type Section_State is limited record
      Signal : Token;
      Passes : Natural := 0;
   end record;

   Line : array (Section) of Section_State;

   protected body Token is
      entry Reserve when not Occupied is
      begin
         Occupied := True;
      end Reserve;
      procedure Clear is
      begin
         Occupied := False;
      end Clear;
   end Token;

   procedure Move (From, To : Section) is
      Ahead : Section_State renames Line (To);
   begin
      Line (From).Signal.Reserve;
      Ahead.Signal.Reserve;
      Ahead.Passes := Ahead.Passes + 1;
      Line (From).Signal.Clear;
      Ahead.Signal.Clear;
   end Move;
end Railway;
