package Blit is
   procedure Copy;
end Blit;
