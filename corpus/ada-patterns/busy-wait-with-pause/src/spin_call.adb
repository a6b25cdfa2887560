procedure Spin_Call is
 Flag : Boolean := False with Atomic;
 procedure Pause is begin delay 0.1; end;
 task T; task body T is begin null; end;
begin
 while not Flag loop Pause; end loop;
end;
