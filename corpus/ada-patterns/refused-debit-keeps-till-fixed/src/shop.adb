with Ada.Text_IO, Locks;
use Ada.Text_IO, Locks;

procedure Shop is
   Refused : exception;
   Till    : Lock;

   task Bank is
      entry Debit (Amount : in Positive);
   end Bank;

   task body Bank is
      Credit : Natural := 50;
   begin
      loop
         begin
            select
               accept Debit (Amount : in Positive) do
                  if Amount > Credit then
                     raise Refused;
                  end if;
                  Credit := Credit - Amount;
               end Debit;
            or
               terminate;
            end select;
         exception
            when Refused => null;
         end;
      end loop;
   end Bank;
begin
   declare
      task Cashier;
      task body Cashier is
      begin
         for Sale in 1 .. 2 loop
            Acquire (Till);
            Bank.Debit (Amount => 30);
            Release (Till);
         end loop;
      exception
         when Refused =>
            Release (Till);
            Put_Line ("card refused");
      end Cashier;
   begin
      null;
   end;
   Acquire (Till);
   Put_Line ("cashing up");
   Release (Till);
end Shop;
