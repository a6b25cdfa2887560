with GNAT.Semaphores; use GNAT.Semaphores;

procedure Shards is
   type Index is range 1 .. 3;
   type Shard is limited record
      Sem   : Binary_Semaphore (True, Default_Ceiling);
      Value : Integer := 0;
   end record;
   Table : array (Index) of Shard;

   procedure Swap (A, B : Index) is
      Low  : constant Index := Index'Min (A, B);
      High : constant Index := (if A < B then B else A);
      Old  : Integer;
   begin
      if A = B then
         return;
      end if;
      Table (Low).Sem.Seize;
      Table (High).Sem.Seize;
      Old := Table (A).Value;
      Table (A).Value := Table (B).Value;
      Table (B).Value := Old;
      Table (A).Sem.Release;
      Table (B).Sem.Release;
   end Swap;

   task type Mover (From, To : Index);
   task body Mover is
   begin
      Swap (From, To);
   end Mover;

   M1 : Mover (1, 3);
   M2 : Mover (3, 1);
begin
   Swap (2, 2);
   Swap (3, 2);
end Shards;
