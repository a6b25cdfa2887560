with GNAT.Semaphores;

generic
   Sem : in out GNAT.Semaphores.Binary_Semaphore;
package Monitors is
   procedure Enter;
   procedure Leave;
end Monitors;
