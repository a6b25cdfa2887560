with System.Multiprocessors;
procedure Main is
 N : constant Positive := Positive (System.Multiprocessors.Number_Of_CPUs);
 protected L is procedure Done; entry Wait; private Left : Natural := N+1; end L;
 protected body L is
  procedure Done is begin Left := Left - 1; end Done;
  entry Wait when Left = 0 is begin null; end Wait;
 end L;
 task type W; task body W is begin L.Done; end W;
 Ws : array (1 .. N) of W;
begin
 L.Wait;
end Main;
