procedure Requeue_Twice is
 protected P is entry A; private entry B; entry C; end P;
 protected body P is
  entry A when True is begin requeue B; end;
  entry B when True is begin requeue C with abort; end;
  entry C when False is begin null; end;
 end P;
begin
 select P.A; or delay 0.1; end select;
end;
