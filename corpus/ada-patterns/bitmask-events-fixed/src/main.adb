with Interfaces; use Interfaces;
procedure Main is
 protected Ev is entry Wait; procedure Set (Bit : Natural); private M : Unsigned_8 := 0; end Ev;
 protected body Ev is
  entry Wait when (M and 2#0110#) = 2#0110# is begin null; end Wait;
  procedure Set (Bit : Natural) is begin M := M or Shift_Left (1, Bit); end Set;
 end Ev;
 task T; task body T is begin Ev.Set (1); Ev.Set (2); end T;
begin
 Ev.Wait;
end Main;
