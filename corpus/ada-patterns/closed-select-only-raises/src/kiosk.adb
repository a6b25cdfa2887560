with Ada.Text_IO; use Ada.Text_IO;

procedure Kiosk is
   task Vendor is
      entry Buy;
      entry Buy (Quantity : Positive);
   end Vendor;

   task body Vendor is
      Stock : Natural := 2;
   begin
      loop
         select
            when Stock > 0 =>
               accept Buy;
               Stock := Stock - 1;
         or
            when Stock > 5 =>
               accept Buy (Quantity : Positive);
               Stock := 0;
         end select;
      end loop;
   end Vendor;
begin
   loop
      Vendor.Buy;
      Put_Line ("bought one");
   end loop;
exception
   when Tasking_Error =>
      Put_Line ("sold out");
end Kiosk;
