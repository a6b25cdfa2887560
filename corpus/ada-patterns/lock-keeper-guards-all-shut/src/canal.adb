with Ada.Synchronous_Task_Control; use Ada.Synchronous_Task_Control;

procedure Canal is
   Gate_Open : Suspension_Object;

   task Keeper is
      entry Fill;
      entry Drain;
   end Keeper;

   task body Keeper is
      Top   : constant := 2;
      Level : Natural := 0;
   begin
      loop
         select
            when Level < Top =>
               accept Fill;
               Level := Level + 1;
         or
            when Level > Top =>
               accept Drain;
               exit;
         end select;
      end loop;
      Set_True (Gate_Open);
   end Keeper;

   task Pump;
   task body Pump is
   begin
      Keeper.Fill;
      Keeper.Fill;
      Keeper.Drain;
   end Pump;
begin
   Suspend_Until_True (Gate_Open);
end Canal;
