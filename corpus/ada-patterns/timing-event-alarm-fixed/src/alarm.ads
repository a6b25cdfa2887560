with Ada.Real_Time.Timing_Events; use Ada.Real_Time.Timing_Events;
package Alarm is
 Ev : Timing_Event;
 protected Bell is entry Wait; procedure Ring (E : in out Timing_Event);
 private Rung : Boolean := False; end Bell;
end Alarm;
