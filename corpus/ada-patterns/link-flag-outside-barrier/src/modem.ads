package Modem is
   procedure Dial;
   procedure Await_Carrier (Baud : out Natural);
end Modem;
