procedure Abort_Count is
 protected P is entry Wait; entry One; entry Empty; end P;
 protected body P is
  entry Wait when False is begin null; end;
  entry One when Wait'Count = 1 is begin null; end;
  entry Empty when Wait'Count = 0 is begin null; end;
 end P;
 task T; task body T is begin P.Wait; end;
begin
 P.One; abort T; P.Empty;
end;
