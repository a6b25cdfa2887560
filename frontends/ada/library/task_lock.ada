package Unit is
   procedure Lock;
   procedure Unlock;
end Unit;

with Ada.Task_Identification; use Ada.Task_Identification;
package body Unit is
   protected Task_Lock is
      entry Lock;
      procedure Unlock;
   private
      entry Wait;
      Owner : Task_Id;
      Depth : Natural := 0;
   end Task_Lock;

   protected body Task_Lock is
      entry Lock when True is
      begin
         if Owner /= Lock'Caller then
            requeue Wait with abort;
         end if;
         Depth := Depth + 1;
      end Lock;

      entry Wait when Depth = 0 is
      begin
         Owner := Wait'Caller;
         Depth := 1;
      end Wait;

      procedure Unlock is
      begin
         Depth := Depth - 1;
         if Depth = 0 then
            Owner := Null_Task_Id;
         end if;
      end Unlock;
   end Task_Lock;

   procedure Lock is
   begin
      Task_Lock.Lock;
   end Lock;

   procedure Unlock is
   begin
      Task_Lock.Unlock;
   end Unlock;
end Unit;
