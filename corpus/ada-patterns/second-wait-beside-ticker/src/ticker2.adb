procedure Ticker2 is
 protected S is entry Wait; procedure Signal; private N : Natural := 0; end S;
 protected body S is entry Wait when N > 0 is begin N := N - 1; end; procedure Signal is begin N := N + 1; end; end S;
 Done : Boolean := False with Atomic;
 procedure Pause is begin delay 0.1; end;
 task Tick; task body Tick is begin while not Done loop Pause; end loop; end;
 task P; task body P is begin S.Signal; end;
begin
 for I in 1 .. 2 loop S.Wait; end loop;
 Done := True;
end;
