--  Each setting starts a task, which may call the handler at any time until it is replaced.
with Ada.Finalization;
package Ada.Real_Time.Timing_Events is
   type Timing_Event is tagged;
   type Timing_Event_Handler is access protected procedure (Event : in out Timing_Event);

   protected type Setting is
      procedure Replace (New_Handler : Timing_Event_Handler; Old_Handler : out Timing_Event_Handler);
      function Current return Timing_Event_Handler;
   private
      Handler : Timing_Event_Handler;
   end Setting;

   --  It outlives its event, since a timer may still look at it.
   type Setting_Access is access Setting;

   type Timing_Event is new Ada.Finalization.Limited_Controlled with record
      Alarm : Setting_Access := new Setting;
   end record;
   overriding procedure Finalize (Event : in out Timing_Event);

   procedure Set_Handler (Event : in out Timing_Event; At_Time : Time; Handler : Timing_Event_Handler);
   procedure Set_Handler (Event : in out Timing_Event; In_Time : Time_Span; Handler : Timing_Event_Handler);
   procedure Cancel_Handler (Event : in out Timing_Event; Cancelled : out Boolean);
   function Current_Handler (Event : Timing_Event) return Timing_Event_Handler is (Event.Alarm.Current);
end Ada.Real_Time.Timing_Events;

package body Ada.Real_Time.Timing_Events is
   protected body Setting is
      procedure Replace (New_Handler : Timing_Event_Handler; Old_Handler : out Timing_Event_Handler) is
      begin
         Old_Handler := Handler;
         Handler     := New_Handler;
      end Replace;

      function Current return Timing_Event_Handler is (Handler);
   end Setting;

   task type Timer (Event : access Timing_Event; Alarm : Setting_Access);
   type Timer_Access is access Timer;

   task body Timer is
      Handler : Timing_Event_Handler;
   begin
      Alarm.Replace (null, Handler);
      if Handler /= null then
         Handler (Event.all);
      end if;
   end Timer;

   procedure Start (Event : in out Timing_Event; Handler : Timing_Event_Handler) is
      Earlier : Timing_Event_Handler;
      Started : Timer_Access;
   begin
      Event.Alarm.Replace (Handler, Earlier);
      if Earlier = null then
         Started := new Timer (Event'Access, Event.Alarm);
      end if;
   end Start;

   procedure Set_Handler (Event : in out Timing_Event; At_Time : Time; Handler : Timing_Event_Handler) is
   begin
      Start (Event, Handler);
   end Set_Handler;

   procedure Set_Handler (Event : in out Timing_Event; In_Time : Time_Span; Handler : Timing_Event_Handler) is
   begin
      Start (Event, Handler);
   end Set_Handler;

   procedure Cancel_Handler (Event : in out Timing_Event; Cancelled : out Boolean) is
      Earlier : Timing_Event_Handler;
   begin
      Event.Alarm.Replace (null, Earlier);
      Cancelled := Earlier /= null;
   end Cancel_Handler;

   procedure Finalize (Event : in out Timing_Event) is
      Earlier : Timing_Event_Handler;
   begin
      Event.Alarm.Replace (null, Earlier);
   end Finalize;
end Ada.Real_Time.Timing_Events;
