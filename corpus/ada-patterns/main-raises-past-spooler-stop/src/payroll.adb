with SPOOLER; use SPOOLER;
procedure PAYROLL is
begin
   for PAGES in reverse 0 .. 2 loop
      PRINT (PAGES);
   end loop;
   SHUT_DOWN;
end PAYROLL;
