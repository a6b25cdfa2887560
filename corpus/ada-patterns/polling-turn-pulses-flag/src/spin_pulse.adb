procedure Spin_Pulse is
 Want, Go : Boolean := False with Atomic;
 task T; task body T is begin while not Want loop null; end loop; Go := True; end;
begin
 loop Want := True; delay 0.01; exit when Go; Want := False; end loop;
end;
