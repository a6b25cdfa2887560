with Ada.Containers.Synchronized_Queue_Interfaces;
with Ada.Containers.Unbounded_Synchronized_Queues;

procedure Farm is
   package QI is new Ada.Containers.Synchronized_Queue_Interfaces (Integer);
   package UQ is new Ada.Containers.Unbounded_Synchronized_Queues (QI);

   Todo, Done : UQ.Queue;

   task type Worker;
   type Worker_Access is access Worker;

   task body Worker is
      N : Integer;
   begin
      loop
         Todo.Dequeue (N);
         Done.Enqueue (N * N);
      end loop;
   end Worker;

   function Hire return Worker_Access is (new Worker);

   Crew   : constant array (1 .. 2) of Worker_Access := (Hire, Hire);
   Square : Integer;
begin
   for N in 1 .. 3 loop
      Todo.Enqueue (N);
   end loop;
   for N in 1 .. 3 loop
      Done.Dequeue (Square);
   end loop;
   for W of Crew loop
      abort W.all;
   end loop;
end Farm;
