package DSP is
   pragma Elaborate_Body;
   Beat : Boolean := False with Atomic;
end DSP;
