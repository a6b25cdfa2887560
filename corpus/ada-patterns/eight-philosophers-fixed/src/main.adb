with Sync;
procedure Main is
 type Seat is mod 8;
 Forks : array (Seat) of Sync.Mutex;
 task type P (S : Seat);
 task body P is
  A : constant Seat := Seat'Min (S, S + 1);
  B : constant Seat := Seat'Max (S, S + 1);
 begin
  for I in 1 .. 100 loop
   Forks (A).Lock; delay 0.001;
   Forks (B).Lock;
   Forks (B).Unlock; Forks (A).Unlock;
  end loop;
 end P;
 type R is access P; X : R;
begin
 for S in Seat loop X := new P (S); end loop;
end Main;
