with Ada.Real_Time; use Ada.Real_Time;
with Ada.Synchronous_Task_Control; use Ada.Synchronous_Task_Control;

package body DSP is
   Empty, Full : Suspension_Object;
   Sample      : Float := 0.0;

   task Sampler;
   task Filter;
   task Heartbeat;

   task body Sampler is
   begin
      loop
         Suspend_Until_True (Empty);
         Sample := 1.0;
         Set_True (Full);
      end loop;
   end Sampler;

   task body Filter is
   begin
      loop
         Suspend_Until_True (Full);
         Sample := Sample / 2.0;
         delay 0.01;
         Set_True (Empty);
      end loop;
   end Filter;

   task body Heartbeat is
      Next : Time := Clock;
   begin
      loop
         Beat := not Beat;
         Next := Next + Milliseconds (100);
         delay until Next;
      end loop;
   end Heartbeat;
begin
   Set_False (Empty);
end DSP;
