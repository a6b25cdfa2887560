with Ada.Task_Identification; use Ada.Task_Identification;
generic
   type Attribute is private;
   Initial_Value : Attribute;
package Ada.Task_Attributes is
   type Attribute_Handle is access all Attribute;
   Values : array (Task_Id) of Attribute := (others => Initial_Value);

   function Value (T : Task_Id := Current_Task) return Attribute is (Values (T));
   function Reference (T : Task_Id := Current_Task) return Attribute_Handle is (Values (T)'Access);
   procedure Set_Value (Val : Attribute; T : Task_Id := Current_Task);
   procedure Reinitialize (T : Task_Id := Current_Task);
end Ada.Task_Attributes;

package body Ada.Task_Attributes is
   procedure Set_Value (Val : Attribute; T : Task_Id := Current_Task) is
   begin
      Values (T) := Val;
   end Set_Value;

   procedure Reinitialize (T : Task_Id := Current_Task) is
   begin
      Values (T) := Initial_Value;
   end Reinitialize;
end Ada.Task_Attributes;
