with DSP;

procedure Firmware is
begin
   null;
end Firmware;
