procedure Longt is
 protected Never is entry Wait; end Never; protected body Never is entry Wait when False is begin null; end; end Never;
 Done : Boolean := False with Atomic;
 procedure Pause is begin delay 0.1; end;
 task Tick; task body Tick is begin while not Done loop Pause; end loop; end;
begin
 select Never.Wait; or delay 10.0; end select;
 Done := True;
 Never.Wait;
end;
