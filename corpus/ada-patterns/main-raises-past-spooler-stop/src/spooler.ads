package SPOOLER is
   BAD_FORM : exception;
   procedure PRINT (PAGES : in INTEGER);
   procedure SHUT_DOWN;
end SPOOLER;
