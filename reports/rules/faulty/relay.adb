procedure Relay is
   Stop : Boolean := False with Atomic;
   task Worker;
   task body Worker is
   begin
      while not Stop loop
         delay 0.1;
      end loop;
   end Worker;
begin
   Stop := True;
   Stop := False;
end Relay;
