with Ada.Text_IO;
with Exclusively, Monitors;
with GNAT.Semaphores; use GNAT.Semaphores;

procedure Orders is
   Data_Sem, Audit_Sem : Binary_Semaphore (True, Default_Ceiling);

   package Data is new Monitors (Sem => Data_Sem);
   package Audit is new Monitors (Sem => Audit_Sem);

   procedure Write_Audit is
   begin
      Ada.Text_IO.Put_Line ("order stored");
   end Write_Audit;
   procedure Record_It is new Exclusively (Audit, Write_Audit);

   procedure Write_Order is
   begin
      Record_It;
   end Write_Order;
   procedure Store is new Exclusively (Monitor => Data, Action => Write_Order);
begin
   Store;
end Orders;
