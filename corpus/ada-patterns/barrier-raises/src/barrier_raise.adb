procedure Barrier_Raise is
 protected P is entry Wait; entry One; procedure Break; private Bad : Boolean := False; end P;
 protected body P is
  function Ready return Boolean is begin if Bad then raise Constraint_Error; end if; return False; end;
  entry Wait when Ready is begin null; end;
  entry One when Wait'Count = 1 is begin null; end;
  procedure Break is begin Bad := True; end;
 end P;
 task T; task body T is begin P.Wait; exception when Program_Error => null; end;
begin
 P.One; P.Break;
exception when others => null;
end;
