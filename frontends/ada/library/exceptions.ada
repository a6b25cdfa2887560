--  An occurrence is no more than its exception.
package Ada.Exceptions is
   type Exception_Id is private;
   subtype Exception_Occurrence is Exception_Id;
   Null_Id         : constant Exception_Id := 0;
   Null_Occurrence : constant Exception_Id := 0;

   procedure Raise_Exception (E : Exception_Id; Message : String := "");
   procedure Reraise_Occurrence (X : Exception_Occurrence);
   function Exception_Identity (X : Exception_Occurrence) return Exception_Id is (X);
   procedure Save_Occurrence (Target : out Exception_Occurrence; Source : Exception_Occurrence);
private
   type Exception_Id is range 0 .. 0 with Default_Value => 0;
end Ada.Exceptions;

package body Ada.Exceptions is
   procedure Save_Occurrence (Target : out Exception_Occurrence; Source : Exception_Occurrence) is
   begin
      Target := Source;
   end Save_Occurrence;
end Ada.Exceptions;
