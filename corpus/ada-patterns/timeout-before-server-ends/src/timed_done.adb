procedure Timed_Done is
 protected Never is entry Wait; end Never; protected body Never is entry Wait when False is begin null; end; end Never;
 task T is entry E; end; task body T is begin delay 2.0; end;
begin
 select T.E; or delay 0.1; Never.Wait; end select;
exception when Tasking_Error => null;
end;
