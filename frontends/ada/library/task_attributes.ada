with Ada.Task_Identification; use Ada.Task_Identification;
generic
   type Attribute is private;
   Initial_Value : Attribute;
package Ada.Task_Attributes is
   type Attribute_Handle is access all Attribute;
   Values : array (Task_Id) of Attribute := (others => Initial_Value);

   function Reference (T : Task_Id := Current_Task) return Attribute_Handle;
   function Value (T : Task_Id := Current_Task) return Attribute is (Reference (T).all);
   procedure Set_Value (Val : Attribute; T : Task_Id := Current_Task);
   procedure Reinitialize (T : Task_Id := Current_Task);
end Ada.Task_Attributes;

package body Ada.Task_Attributes is
   function Reference (T : Task_Id := Current_Task) return Attribute_Handle is
   begin
      if T /= Current_Task and then Is_Terminated (T) then
         raise Tasking_Error;
      end if;
      return Values (T)'Access;
   end Reference;

   procedure Set_Value (Val : Attribute; T : Task_Id := Current_Task) is
   begin
      Reference (T).all := Val;
   end Set_Value;

   procedure Reinitialize (T : Task_Id := Current_Task) is
   begin
      Reference (T).all := Initial_Value;
   end Reinitialize;
end Ada.Task_Attributes;
