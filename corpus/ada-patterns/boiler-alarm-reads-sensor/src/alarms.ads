package Alarms is
   procedure Trip;
   Tripped_At : Integer := 0;
end Alarms;
