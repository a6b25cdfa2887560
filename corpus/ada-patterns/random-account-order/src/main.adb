with Sync; with Ada.Numerics.Discrete_Random;
procedure Main is
 subtype Id is Integer range 1 .. 3;
 package R is new Ada.Numerics.Discrete_Random (Id);
 L : array (Id) of Sync.Mutex;
 task type T;
 task body T is G : R.Generator; A, B : Id; begin
  R.Reset (G);
  for I in 1 .. 200 loop
   A := R.Random (G); B := R.Random (G);
   if A /= B then
    L (A).Lock; delay 0.0001;
    L (B).Lock;
    L (A).Unlock; L (B).Unlock;
   end if;
  end loop;
 end T;
 Ts : array (1 .. 3) of T;
begin null; end Main;
