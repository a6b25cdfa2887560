with Ada.Containers.Bounded_Synchronized_Queues;
with Ada.Containers.Synchronized_Queue_Interfaces;
with Ada.Text_IO;

procedure Thumbnails is
   package Ifaces is new Ada.Containers.Synchronized_Queue_Interfaces
     (Element_Type => Positive);
   package Queues is new Ada.Containers.Bounded_Synchronized_Queues
     (Queue_Interfaces => Ifaces, Default_Capacity => 2);

   Batch   : constant := 5;
   Jobs    : Queues.Queue;
   Results : Queues.Queue (Capacity => 2, Ceiling => 48);

   task Scaler;
   task body Scaler is
      Image : Positive;
   begin
      for N in 1 .. Batch loop
         Jobs.Dequeue (Image);
         Results.Enqueue (New_Item => Image);
      end loop;
   end Scaler;

   Done : Positive;
begin
   for Image in 1 .. Batch loop
      Jobs.Enqueue (Image);
   end loop;
   for N in 1 .. Batch loop
      Results.Dequeue (Element => Done);
      Ada.Text_IO.Put_Line (Done'Img);
   end loop;
end Thumbnails;
