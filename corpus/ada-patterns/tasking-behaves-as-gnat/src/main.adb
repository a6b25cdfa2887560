with Ada.Finalization;
with Ada.Task_Attributes;
with Ada.Task_Identification; use Ada.Task_Identification;

procedure Main is
   protected Judge is
      entry Refuse;
   end Judge;

   protected body Judge is
      entry Refuse when False is
      begin
         null;
      end Refuse;
   end Judge;

   procedure Expect (Holds : Boolean) is
   begin
      if not Holds then
         Judge.Refuse;
      end if;
   end Expect;

   procedure Queues_Are_In_Order is
      task Server is
         entry Ask (Who : Integer);
      end Server;
      task type Client (Who : Integer) is
         entry Go;
      end Client;
      First  : Client (1);
      Second : Client (2);

      task body Client is
      begin
         accept Go;
         Server.Ask (Who);
      end Client;

      task body Server is
      begin
         First.Go;
         while Ask'Count < 1 loop
            delay 0.001;
         end loop;
         Second.Go;
         while Ask'Count < 2 loop
            delay 0.001;
         end loop;
         for Expected in 1 .. 2 loop
            accept Ask (Who : Integer) do
               Expect (Who = Expected and (Ask'Caller = First'Identity) = (Who = 1));
            end Ask;
         end loop;
      end Server;
   begin
      null;
   end Queues_Are_In_Order;

   procedure Exceptions_Reach_Both_Sides is
      Broken : exception;
      Seen   : Boolean := False;
   begin
      declare
         task Server is
            entry Ask;
         end Server;
         task body Server is
         begin
            accept Ask do
               raise Broken;
            end Ask;
         exception
            when Broken => Seen := True;
         end Server;
      begin
         Server.Ask;
         Expect (False);
      exception
         when Broken => null;
      end;
      Expect (Seen);
   end Exceptions_Reach_Both_Sides;

   procedure Failed_Activation_Raises is
      function Fails return Integer is (raise Program_Error);
      task Worker;
      task body Worker is
         Size : constant Integer := Fails;
      begin
         Expect (Size = 0 and Size = 1);
      end Worker;
   begin
      Expect (False);
   exception
      when Tasking_Error => Expect (not Worker'Callable);
   end Failed_Activation_Raises;

   procedure Abort_Finalizes is
      Released : Boolean := False;
      package Holding is
         type Guard is new Ada.Finalization.Limited_Controlled with null record;
         overriding procedure Finalize (G : in out Guard);
      end Holding;
      package body Holding is
         overriding procedure Finalize (G : in out Guard) is
         begin
            Released := True;
         end Finalize;
      end Holding;
   begin
      declare
         task Sleeper is
            entry Never;
         end Sleeper;
         task body Sleeper is
            Held : Holding.Guard;
         begin
            accept Never;
         exception
            when others => Expect (False);
         end Sleeper;
      begin
         abort Sleeper;
      end;
      Expect (Released);
   end Abort_Finalizes;

   procedure Requeue_Keeps_Parameters is
      protected Desk is
         entry Submit (N : in out Integer);
         entry Closed;
      private
         entry Stage (Boolean) (N : in out Integer);
      end Desk;
      protected body Desk is
         entry Submit (N : in out Integer) when True is
         begin
            N := N + 1;
            requeue Stage (N > 1);
         end Submit;
         entry Stage (for Is_Large in Boolean) (N : in out Integer) when Is_Large is
         begin
            N := N * 10;
         end Stage;
         entry Closed when False is
         begin
            null;
         end Closed;
      end Desk;
      N : Integer := 1;
   begin
      select
         Desk.Submit (N);
      else
         Expect (False);
      end select;
      select
         Desk.Closed;
         Expect (False);
      then abort
         N := N + 1;
      end select;
      Expect (N = 21);
   end Requeue_Keeps_Parameters;

   procedure Interfaces_Lead_To_Entries is
      package Sources is
         type Source is synchronized interface;
         procedure Take (From : in out Source; N : in out Integer) is abstract
           with Synchronization => By_Entry;
         protected type Store (Is_Open : Boolean) is new Source with
            overriding entry Take (N : in out Integer);
         end Store;
      end Sources;
      package body Sources is
         protected body Store is
            entry Take (N : in out Integer) when Is_Open is
            begin
               N := N + 1;
            end Take;
         end Store;
      end Sources;
      Full  : aliased Sources.Store (True);
      Empty : aliased Sources.Store (False);
      Any   : access Sources.Source'Class := Empty'Access;

      task Agent is
         entry Take (N : in out Integer);
      end Agent;
      task body Agent is
      begin
         accept Take (N : in out Integer) do
            requeue Any.Take;
         end Take;
      end Agent;
      N : Integer := 0;
   begin
      select
         Any.Take (N);
         Expect (False);
      or
         delay 0.001;
      end select;
      Any := Full'Access;
      Agent.Take (N);
      Expect (N = 1);
   end Interfaces_Lead_To_Entries;

   procedure Initialize_Is_Not_Aborted is
      protected Signal is
         entry Wait;
         procedure Give;
      private
         Is_Given : Boolean := False;
      end Signal;
      protected body Signal is
         entry Wait when Is_Given is
         begin
            null;
         end Wait;
         procedure Give is
         begin
            Is_Given := True;
         end Give;
      end Signal;

      Is_Done : Boolean := False;
      type Starter is new Ada.Finalization.Limited_Controlled with null record;
      overriding procedure Initialize (It : in out Starter);
      overriding procedure Initialize (It : in out Starter) is
      begin
         Signal.Give;
         delay 0.0;
         Is_Done := True;
      end Initialize;
   begin
      select
         Signal.Wait;
      then abort
         declare
            It : Starter;
         begin
            Judge.Refuse;
         end;
      end select;
      Expect (Is_Done);
   end Initialize_Is_Not_Aborted;

   procedure Callers_Leave_Before_Components_Are_Finalized is
      protected Exit_Door is
         entry Wait;
         procedure Pass;
      private
         Has_Passed : Boolean := False;
      end Exit_Door;
      protected body Exit_Door is
         entry Wait when Has_Passed is
         begin
            null;
         end Wait;
         procedure Pass is
         begin
            Has_Passed := True;
         end Pass;
      end Exit_Door;

      type Janitor is new Ada.Finalization.Limited_Controlled with null record;
      overriding procedure Finalize (It : in out Janitor);
      overriding procedure Finalize (It : in out Janitor) is
      begin
         Exit_Door.Wait;
      end Finalize;

      task Host is
         entry Come;
      end Host;
      task body Host is
         protected Room is
            entry Stay;
         private
            Last : Janitor;
         end Room;
         protected body Room is
            entry Stay when False is
            begin
               null;
            end Stay;
         end Room;
      begin
         accept Come do
            requeue Room.Stay;
         end Come;
      end Host;
   begin
      Host.Come;
   exception
      when Program_Error => Exit_Door.Pass;
   end Callers_Leave_Before_Components_Are_Finalized;

   procedure Callers_Leave_With_A_Block is
      protected type Room is
         entry Stay;
         function Is_Taken return Boolean;
      end Room;
      protected body Room is
         entry Stay when False is
         begin
            null;
         end Stay;
         function Is_Taken return Boolean is (Stay'Count > 0);
      end Room;
      type Key is access all Room;

      task Guest is
         entry Enter (Own : Key);
      end Guest;
      task body Guest is
         Kept : Key;
      begin
         accept Enter (Own : Key) do
            Kept := Own;
         end Enter;
         Kept.Stay;
      exception
         when Program_Error => null;
      end Guest;
      package Marks is new Ada.Task_Attributes (Integer, 0);
   begin
      declare
         R : aliased Room;
      begin
         Guest.Enter (R'Unchecked_Access);
         while not R.Is_Taken loop
            delay 0.001;
         end loop;
      end;
      while not Guest'Terminated loop
         delay 0.001;
      end loop;
      Marks.Set_Value (1, Guest'Identity);
      Judge.Refuse;
   exception
      when Tasking_Error => null;
   end Callers_Leave_With_A_Block;
begin
   Callers_Leave_With_A_Block;
   Initialize_Is_Not_Aborted;
   Callers_Leave_Before_Components_Are_Finalized;
   Queues_Are_In_Order;
   Exceptions_Reach_Both_Sides;
   Failed_Activation_Raises;
   Abort_Finalizes;
   Requeue_Keeps_Parameters;
   Interfaces_Lead_To_Entries;
end Main;
