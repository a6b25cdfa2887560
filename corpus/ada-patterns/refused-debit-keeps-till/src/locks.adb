package body Locks is
   protected body Lock is
      entry Take when Free is
      begin
         Free := False;
      end Take;
      procedure Give is
      begin
         Free := True;
      end Give;
   end Lock;

   procedure Acquire (L : in out Lock) is
   begin
      L.Take;
   end Acquire;

   procedure Release (L : in out Lock) is
   begin
      L.Give;
   end Release;
end Locks;
