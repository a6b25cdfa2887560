with Ada.Synchronous_Task_Control;
with Ada.Text_IO;

procedure Downloads is
   package STC renames Ada.Synchronous_Task_Control;

   Online : STC.Suspension_Object;

   task type Fetcher (Ticket : Positive);

   task body Fetcher is
   begin
      STC.Suspend_Until_True (Online);
      Ada.Text_IO.Put_Line ("fetching" & Positive'Image (Ticket));
   end Fetcher;

   Issued : Natural := 0;

   function Schedule return Positive is
      type Fetcher_Ptr is access Fetcher;
      Job : Fetcher_Ptr;
   begin
      Issued := Issued + 1;
      Job := new Fetcher (Ticket => Issued);
      return Job.Ticket;
   end Schedule;

   Ticket : Positive;
begin
   Ticket := Schedule;
   Ada.Text_IO.Put_Line ("queued" & Positive'Image (Ticket));
   STC.Set_True (Online);
end Downloads;
