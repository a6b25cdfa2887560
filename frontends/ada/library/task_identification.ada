package Ada.Task_Identification is
   type Task_Id is range 0 .. 0 with Default_Value => 0;
   Null_Task_Id : constant Task_Id := 0;

   function Current_Task return Task_Id;
   procedure Abort_Task (T : Task_Id);
   function Is_Terminated (T : Task_Id) return Boolean;
   function Is_Callable (T : Task_Id) return Boolean;
end Ada.Task_Identification;
