with SPOOLER; use SPOOLER;
procedure PAYROLL is
begin
   for PAGES in reverse 0 .. 2 loop
      PRINT (PAGES);
   end loop;
   SHUT_DOWN;
exception
   when BAD_FORM =>
      SHUT_DOWN;
      raise;
end PAYROLL;
