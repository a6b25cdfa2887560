package Ada.Assertions is
   Assertion_Error : exception;
   procedure Assert (Check : Boolean; Message : String := "");
end Ada.Assertions;

package body Ada.Assertions is
   procedure Assert (Check : Boolean; Message : String := "") is
   begin
      if not Check then
         raise Assertion_Error;
      end if;
   end Assert;
end Ada.Assertions;
