procedure Two_Delays is
 task T is entry E; entry F; end;
 task body T is begin
  select accept E; or delay 0.1; or delay 5.0; raise Program_Error; end select;
  accept F;
 end;
begin
 T.F;
 select T.E; else null; end select;
exception when Tasking_Error => null;
end;
