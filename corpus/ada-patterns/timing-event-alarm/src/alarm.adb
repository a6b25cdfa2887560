package body Alarm is
 protected body Bell is
  entry Wait when Rung is begin Rung := False; end Wait;
  procedure Ring (E : in out Timing_Event) is begin Rung := True; end Ring;
 end Bell;
end Alarm;
