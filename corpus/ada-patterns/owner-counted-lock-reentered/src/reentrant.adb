with Ada.Task_Identification; use Ada.Task_Identification;

procedure Reentrant is
   protected Lock is
      entry Seize;
      procedure Release;
   private
      entry Contend;
      Owner : Task_Id := Null_Task_Id;
      Depth : Natural := 0;
   end Lock;

   protected body Lock is
      entry Seize when True is
      begin
         if Owner = Seize'Caller then
            Depth := Depth + 1;
         else
            requeue Contend with abort;
         end if;
      end Seize;

      entry Contend when Depth = 0 is
      begin
         Owner := Contend'Caller;
         Depth := 1;
      end Contend;

      procedure Release is
      begin
         Depth := Depth - 1;
         if Depth = 0 then
            Owner := Null_Task_Id;
         end if;
      end Release;
   end Lock;

   procedure Walk (Levels : Natural) is
   begin
      Lock.Seize;
      if Levels > 0 then
         Walk (Levels - 1);
      end if;
      Lock.Release;
   end Walk;

   task Other;
   task body Other is
   begin
      Walk (1);
   end Other;
begin
   Walk (2);
end Reentrant;
