package Locks is
   type Lock is limited private;
   procedure Acquire (L : in out Lock);
   procedure Release (L : in out Lock);
private
   protected type Lock is
      entry Take;
      procedure Give;
   private
      Free : Boolean := True;
   end Lock;
end Locks;
