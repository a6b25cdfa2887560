with Ada.Assertions;
with Ada.Containers.Hashed_Sets;
with Ada.Containers.Indefinite_Ordered_Sets;
with Ada.Containers.Vectors;
with Ada.Exceptions;
with Ada.Finalization;
with Ada.Strings.Unbounded;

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

   --  Each probe is run with a number that passes its check, and with one that fails it.
   function Fails (Probe : access procedure (N : Integer); N : Integer) return Boolean is
   begin
      Probe (N);
      return False;
   exception
      when Constraint_Error => return True;
   end Fails;

   procedure Try (Probe : access procedure (N : Integer); Good, Bad : Integer) is
   begin
      Expect (not Fails (Probe, Good) and Fails (Probe, Bad));
   end Try;

   type Row is array (Positive range <>) of Integer;
   type Grid is array (Positive range <>, Positive range <>) of Integer;
   type Buffer (Size : Natural) is record
      Items : Row (1 .. Size) := (others => 0);
   end record;
   type Pointer is access Buffer;
   Sink : Integer := 0 with Volatile;

   procedure Dynamic_Range (N : Integer) is
      X : Integer range 1 .. N := 1;
   begin
      X := X + 2;
      Sink := X;
   end Dynamic_Range;

   procedure Range_Is_Read_Once (N : Integer) is
      Limit : Integer := N;
      subtype Small is Integer range 1 .. Limit;
      X : Small := 1;
   begin
      Limit := 100;
      X := X + 4;
      Sink := X;
   end Range_Is_Read_Once;

   procedure Subtype_Of_Subtype (N : Integer) is
      subtype Narrow is Positive range N .. 9;
   begin
      Sink := Narrow'First;
   end Subtype_Of_Subtype;

   procedure Discriminant (N : Integer) is
      Target : Buffer (2);
      Source : Buffer (N);
   begin
      Target := Source;
      Sink := Target.Items (1);
   end Discriminant;

   procedure Constrained_Pointer (N : Integer) is
      P : Pointer (2);
   begin
      P := new Buffer (N);
      Sink := P.Size;
   end Constrained_Pointer;

   procedure Null_Pointer (N : Integer) is
      P : constant Pointer := (if N = 0 then null else new Buffer (N));
   begin
      Sink := P.Size;
   end Null_Pointer;

   procedure Overflow (N : Integer) is
   begin
      Sink := (N * 1_000_000) / 1_000_000;
   end Overflow;

   procedure Wide_Overflow (N : Integer) is
      X : constant Long_Long_Integer := Long_Long_Integer'Last - 5;
   begin
      Sink := Integer ((X + Long_Long_Integer (N)) mod 2);
   end Wide_Overflow;

   procedure Slice_Length (N : Integer) is
      R : Row (1 .. 5) := (others => 1);
   begin
      R (1 .. N) := R (4 .. 5);
      Sink := R (1);
   end Slice_Length;

   procedure Slice_Bounds (N : Integer) is
      R : Row (1 .. 5) := (others => 1);
   begin
      R (4 .. N) := (others => 2);
      Sink := R (1);
   end Slice_Bounds;

   procedure Empty_Text (N : Integer) is
      type Text is array (Integer range <>) of Character;
      T : Text (1 .. 3) := "abc";
   begin
      T (2 .. N) := "";
      Sink := Character'Pos (T (1));
   end Empty_Text;

   procedure Second_Dimension (N : Integer) is
      A : Grid (1 .. 2, 1 .. 2);
      B : constant Grid (3 .. 4, 3 .. N) := (others => (others => 7));
   begin
      A := B;
      Expect (A (2, 2) = 7);
   end Second_Dimension;

   procedure Qualification (N : Integer) is
      subtype Pair is Row (1 .. 2);
      R : constant Row (N .. N + 1) := (others => 0);
   begin
      Sink := Pair'(R) (1);
   end Qualification;

   procedure Number_In_Text (N : Integer) is
   begin
      Sink := Integer'Value (if N = 0 then "1__0" else " 16#1F#");
      Expect (Sink = 31);
   end Number_In_Text;

   procedure Bounds_Are_Evaluated_Once is
      Calls : Integer := 0;
      function Next return Integer is
      begin
         Calls := Calls + 1;
         return Calls;
      end Next;
      type Row_Pointer is access Row;
      R : constant Row_Pointer := new Row (1 .. Next);
      P : constant Pointer := new Buffer (Next);
      A : constant Row := (Positive range 1 .. Next => 0);
   begin
      for I in Positive range 1 .. Next loop
         Sink := I;
      end loop;
      Expect (R'Last = 1 and P.Size = 2 and A'Last = 3 and Sink = 4 and Calls = 4);
   end Bounds_Are_Evaluated_Once;

   procedure Words_Wrap (N : Integer) is
      type Word is mod 2**34;
      X : constant Word := 2**32;
      type Finger is mod 5;
      F : constant Finger := Finger (N);
   begin
      Expect (Integer (not F) = 4 - N);
      Sink := Integer (X * Word (N));
   end Words_Wrap;

   procedure Predicates_Decide_Membership is
      type Day is (Monday, Tuesday, Wednesday);
      subtype Odd is Day with Static_Predicate => Odd in Monday | Wednesday;
      subtype Even is Integer with Dynamic_Predicate => Even mod 2 = 0;
      Count : Integer := 0;
   begin
      for Each in Odd loop
         Count := Count + 1;
      end loop;
      Expect (Count in Even and Count + 1 not in Even);
      case Day'Val (Count - 1) is
         when Odd     => Judge.Refuse;
         when Tuesday => null;
      end case;
   end Predicates_Decide_Membership;

   procedure Results_Are_Finalized is
      Held : Integer := 0;
      type Guard is new Ada.Finalization.Limited_Controlled with record
         Code : Integer := 7;
      end record;
      overriding procedure Initialize (G : in out Guard);
      overriding procedure Finalize (G : in out Guard);
      overriding procedure Initialize (G : in out Guard) is
      begin
         Held := Held + 1;
      end Initialize;
      overriding procedure Finalize (G : in out Guard) is
      begin
         Held := Held - 1;
      end Finalize;

      function Take (Fails : Boolean := False) return Guard is
      begin
         return G : Guard do
            Ada.Assertions.Assert (not Fails);
         end return;
      end Take;

      type Named_Guard is new Guard with record
         Name : Character;
      end record;
      type Session is record
         Lock : Guard;
         Size : Positive := Held - 1;
      end record;

      procedure Work (Code : Integer) is
      begin
         Expect (Held = 1);
         Ada.Assertions.Assert (Code = 7);
      end Work;
   begin
      Work (Take.Code);
      if Held > 0 and then Take.Code = 7 then
         Judge.Refuse;
      end if;
      for Fails in Boolean loop
         begin
            Work (Take (Fails).Code + 1);
            Judge.Refuse;
         exception
            when Ada.Assertions.Assertion_Error => Expect (Held = 0);
         end;
      end loop;
      declare
         G : Named_Guard := (Guard with Name => 'g');
      begin
         Expect (Held = 1);
      end;
      begin
         declare
            S : Session;
         begin
            Judge.Refuse;
         end;
      exception
         when Constraint_Error => Expect (Held = 0);
      end;
   end Results_Are_Finalized;

   procedure Null_Exception (N : Integer) is
      use Ada.Exceptions;
   begin
      Raise_Exception (if N = 0 then Null_Id else Program_Error'Identity);
   exception
      when Program_Error => null;
   end Null_Exception;

   procedure Containers_Call_Their_Actuals is
      Is_Hashed : Boolean := False;
      function Hash (N : Integer) return Ada.Containers.Hash_Type is
      begin
         Is_Hashed := True;
         return 1;
      end Hash;
      type Item is tagged record
         Code : Integer := 0;
      end record;
      function Is_Near (A, B : Item) return Boolean is (abs (A.Code - B.Code) < 2);
      package Sets is new Ada.Containers.Hashed_Sets (Integer, Hash, "=");
      package Vectors is new Ada.Containers.Vectors (Positive, Item, Is_Near);
      S : Sets.Set;
      V : Vectors.Vector;
   begin
      S.Insert (3);
      V.Append (Item'(Code => 4));
      Expect (Is_Hashed and V.Contains ((Code => 5)) and not V.Contains ((Code => 6)));
   end Containers_Call_Their_Actuals;

   procedure Stored_Strings_Have_Their_Own_Bounds is
      use Ada.Strings.Unbounded;
      package Sets is new Ada.Containers.Indefinite_Ordered_Sets (String);
      Words : Sets.Set;
      Text  : constant String := "an ant";
   begin
      Words.Insert ("zebra");
      Words.Insert (To_String (To_Unbounded_String (Text (4 .. 6))));
      Expect (Words.First_Element = "ant" and Words.First_Element'First = 1);
   exception
      when Constraint_Error => Judge.Refuse;
   end Stored_Strings_Have_Their_Own_Bounds;

   procedure Vector_Index (N : Integer) is
      subtype Slot is Positive range 1 .. 2;
      package Vectors is new Ada.Containers.Vectors (Slot, Integer);
      V : Vectors.Vector;
   begin
      for Each in 1 .. N loop
         V.Append (Integer'Value (String'(1 .. Each => '1')));
      end loop;
      Expect (V.Last_Element = 11);
   end Vector_Index;

   procedure Volatile_Records_Are_Not_Copied is
      type Register is record
         Value : Integer := 0;
      end record with Volatile;
      R : Register;
      procedure Set (X : in out Register) is
      begin
         X.Value := 1;
         Expect (R.Value = 1);
      end Set;
   begin
      Set (R);
   end Volatile_Records_Are_Not_Copied;

   procedure Operators_Keep_Their_Meaning is
      type Level is (Low, High);
      function "<" (Left, Right : Level) return Level is (Left);
      package Keys is
         type Key is tagged record
            Code : Integer;
         end record;
         function Is_Same (Left, Right : Key) return Boolean renames "=";
         function "=" (Left, Right : Key) return Boolean is (False);
         function Make return Key is (Code => 2);
         type Spare is new Key with null record;
      end Keys;
      A : constant Level := Low;
      B : constant Level := High;
      K : constant Keys.Key := (Code => 1);
      use Keys;
      S : constant Key'Class := Spare'(Make);
   begin
      if not (A < B) or not (B >= A) then
         Judge.Refuse;
      end if;
      Expect ("-" (Right => K.Code, Left => 5) = 4);
      Expect (Is_Same (K, K) and S in Spare);
   end Operators_Keep_Their_Meaning;
begin
   Try (Dynamic_Range'Access, 3, 2);
   Try (Range_Is_Read_Once'Access, 5, 4);
   Try (Subtype_Of_Subtype'Access, 1, 0);
   Try (Discriminant'Access, 2, 3);
   Try (Constrained_Pointer'Access, 2, 1);
   Try (Null_Pointer'Access, 1, 0);
   Try (Overflow'Access, 2_000, 3_000);
   Try (Wide_Overflow'Access, 5, 6);
   Try (Slice_Length'Access, 2, 3);
   Try (Slice_Bounds'Access, 5, 6);
   Try (Empty_Text'Access, 1, 2);
   Try (Second_Dimension'Access, 4, 5);
   Try (Qualification'Access, 1, 2);
   Try (Number_In_Text'Access, 1, 0);
   Bounds_Are_Evaluated_Once;
   Predicates_Decide_Membership;
   Results_Are_Finalized;
   Containers_Call_Their_Actuals;
   Try (Null_Exception'Access, 1, 0);
   Stored_Strings_Have_Their_Own_Bounds;
   Try (Vector_Index'Access, 2, 3);
   Volatile_Records_Are_Not_Copied;
   Try (Words_Wrap'Access, 4, 1);
   Operators_Keep_Their_Meaning;
   Expect (Row'(1, 2) < Row'(1, 2, 0));
exception
   when others => Judge.Refuse;
end Main;
