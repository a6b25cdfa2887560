with Ada.Containers.Doubly_Linked_Lists;
with Ada.Containers.Ordered_Maps;
with Ada.Containers.Ordered_Sets;
with Ada.Containers.Vectors;
with Ada.Exceptions;
with Ada.Finalization;
with Ada.Strings.Unbounded; use Ada.Strings.Unbounded;
with Ada.Unchecked_Deallocation;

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

   procedure Scalars is
      type Colour is (Red, Green, Blue);
      type Light is (Green, Amber);
      type Ring is mod 5;
      subtype Small is Integer range -2 .. 16#A#;
      R : Ring := 4;
      C : Colour := Green;
      N : Small := 10;
   begin
      R := R + 3;
      Expect (R = 2 and -R = 3 and (R xor 3) = 1);
      Expect (Colour'Pos (C) = 1 and Light'Pos (Green) = 0 and Colour'Succ (C) = Blue);
      Expect ((-N) mod 3 = 2 and (-N) rem 3 = -1 and N / 4 = 2 and 2 ** N = 1E3 + 24);
      Expect (N in Small | 99 and N not in 1 .. 9 and abs (-N) = Integer'Max (N, 3));
      Expect ((case C is when Red => 1, when Green | Blue => 2) = Integer'Value (" 2"));
      begin
         N := N + 1;
         Expect (False);
      exception
         when Constraint_Error => Expect (N = 10);
      end;
   end Scalars;

   procedure Composites is
      type Row is array (Positive range <>) of Integer;
      type Grid is array (Boolean, 1 .. 2) of Character;
      type Shape (Is_Round : Boolean := False) is record
         Tag : Integer := 7;
         case Is_Round is
            when True  => Radius : Integer;
            when False => Width, Height : Integer := 1;
         end case;
      end record;
      A : Row (3 .. 6) := (4 => 2, others => 0);
      G : Grid := (False => "ab", True => (others => 'z'));
      S : Shape;
      Text : String := "queue";
   begin
      A (5 .. 6) := A (3 .. 4);
      Expect (A = (0, 2, 0, 2) and A'Length = 4 and Row'(A & 9) (7) = 9);
      Expect (G (False, 2) = 'b' and G (True, 1) = 'z');
      Expect ((for some E of A => E = 2) and not (for all I in A'Range => A (I) = 0));
      Expect (S.Tag = 7 and S.Height = 1);
      S := (False, 1, 2, 3);
      Expect (S.Height = 3 and S /= (True, 1, 2));
      Text (1) := 'Q';
      Expect (Text = "Queue" and Text (2 .. 3) & '!' = "ue!");
      Expect (Length (To_Unbounded_String (Text) & "s") = 6);
   end Composites;

   procedure Control is
      Total : Integer := 0;
      Lost  : exception;

      procedure Add (Amount : Integer := 1; Old : out Integer) is
      begin
         Old   := Total;
         Total := Total + Amount;
      end Add;

      function Sum (N : Natural) return Natural is (if N = 0 then 0 else N + Sum (N - 1));
      function Pick return Integer is (1);
      function Pick return Boolean is (True);
      Before : Integer;
      Step   : constant access function (N : Natural) return Natural := Sum'Access;
   begin
      Outer : for I in reverse 1 .. 3 loop
         for J in 1 .. 3 loop
            exit Outer when I = 1;
            if J = 2 then
               goto Next;
            end if;
            Add (Old => Before, Amount => I);
            <<Next>>
         end loop;
      end loop Outer;
      Expect (Total = 10 and Before = 8 and Step (3) = 6);
      Expect (Pick and then Pick + 1 = 2);
      begin
         begin
            Ada.Exceptions.Raise_Exception (Lost'Identity, "gone");
         exception
            when Program_Error => Expect (False);
            when others => Add (Old => Before); raise;
         end;
      exception
         when Lost => Expect (Total = 11);
      end;
   end Control;

   procedure Objects is
      package Animals is
         type Animal is abstract tagged null record;
         function Legs (A : Animal) return Natural is abstract;
         function Doubled (A : Animal'Class) return Natural is (2 * A.Legs);
         type Bird is new Animal with null record;
         overriding function Legs (A : Bird) return Natural is (2);
         type Insect is new Bird with record
            Lost : Natural := 0;
         end record;
         overriding function Legs (A : Insect) return Natural is (6 - A.Lost);
      end Animals;
      use Animals;
      type Pet is access Animal'Class;
      procedure Free is new Ada.Unchecked_Deallocation (Animal'Class, Pet);

      Alive : Integer := 0;
      package Counting is
         type Counted is new Ada.Finalization.Controlled with null record;
         overriding procedure Initialize (C : in out Counted);
         overriding procedure Adjust (C : in out Counted) renames Initialize;
         overriding procedure Finalize (C : in out Counted);
      end Counting;
      package body Counting is
         overriding procedure Initialize (C : in out Counted) is
         begin
            Alive := Alive + 1;
         end Initialize;
         overriding procedure Finalize (C : in out Counted) is
         begin
            Alive := Alive - 1;
         end Finalize;
      end Counting;

      generic
         type Item is private;
         Target : in out Item;
         with function "+" (A, B : Item) return Item is <>;
      procedure Bump (By : Item);
      procedure Bump (By : Item) is
      begin
         Target := Target + By;
      end Bump;
      procedure Scale is new Bump (Integer, Alive, "*");

      P : Pet := new Insect'(Bird with Lost => 1);
   begin
      Expect (P.Doubled = 10 and Legs (Bird (P.all)) = 2 and P.all in Bird'Class);
      Free (P);
      Expect (P = null);
      declare
         Pair : array (1 .. 2) of Counting.Counted;
         Copy : Counting.Counted := Pair (1);
      begin
         Pair (2) := Copy;
         Expect (Alive = 3);
         Scale (2);
      end;
      Expect (Alive = 3);
   end Objects;

   procedure Containers is
      package Vectors is new Ada.Containers.Vectors (Natural, Integer);
      package Lists is new Ada.Containers.Doubly_Linked_Lists (Integer);
      package Maps is new Ada.Containers.Ordered_Maps (Character, Integer);
      package Sets is new Ada.Containers.Ordered_Sets (Integer);
      V : Vectors.Vector;
      L : Lists.List;
      M : Maps.Map;
      S : Sets.Set;
   begin
      V.Append (5);
      V.Prepend (4);
      V (1) := 6;
      for E of V loop
         L.Prepend (E);
         S.Include (E / 10);
      end loop;
      Expect (V.Last_Index = 1 and L.First_Element = 6 and Natural (S.Length) = 1);
      L.Delete_First;
      Expect (L.First_Element = 4 and not L.Contains (6));
      M.Insert ('b', 2);
      M.Insert ('a', 1);
      for Position in M.Iterate loop
         V.Append (Maps.Element (Position));
      end loop;
      Expect (M.First_Key = 'a' and M ('b') = 2 and V.Last_Element = 2);
   end Containers;

   procedure Checks is
      type Pointer is access all Integer;
      subtype Sure is not null Pointer;
      type Ring is mod 8;
      subtype Low is Ring range 0 .. 3;
      subtype Small is Integer range 0 .. 3;
      type Row is array (Integer range <>) of Integer;
      subtype Pair is Row (1 .. 2);
      type Shape (Round : Boolean := False) is record
         case Round is
            when True => Radius : Integer;
            when False => Side : Integer;
         end case;
      end record;
      type Root is tagged null record;
      type Leaf is new Root with record
         Size : Integer := 1;
      end record;

      procedure Take (P : not null Pointer) is null;
      procedure Take_Sure (P : Sure) is null;
      procedure Take_Any (P : not null access Integer) is null;
      procedure Set (N : out Integer; To : Integer) is
      begin
         N := To;
      end Set;
      procedure Mark (R : in out Pair) is
      begin
         R (1) := 9;
      end Mark;
      function Size (Object : Root'Class) return Integer is (Leaf (Object).Size);

      function Raises (Which : Integer; Wrong : Boolean) return Boolean is
         Extra : constant Integer := Boolean'Pos (Wrong);
         P : constant Pointer := (if Wrong then null else new Integer'(1));
         N : Integer := Integer'Last;
         L : Low := 3;
         S : Small := 0;
         Two : Pair := (0, 0);
         Free : Row := (5 => 1, 6 => 2);
         Source : constant Row (7 .. 8 + Extra) := (others => 4);
         Figure : Shape := (False, 1);
      begin
         case Which is
            when 1 => Take (P);
            when 2 => Take_Sure (P);
            when 3 => Take_Any (P);
            when 4 => N := N + Extra;
            when 5 => L := L + Ring (Extra);
            when 6 => Set (S, 3 + Extra);
            when 7 =>
               Two := Source;
               Expect (Two'First = 1 and Two (2) = 4);
            when 8 =>
               Free := Source;
               Mark (Free);
               Expect (Free'First = 5 and Free (5) = 9 and Free (6) = 4);
            when 9 =>
               if Wrong then
                  Figure := (True, 1);
               end if;
               Figure.Side := 2;
            when 10 =>
               N := (if Wrong then Size (Root'(null record)) else Size (Leaf'(Size => 2)));
            when others => N := Integer (Ring (7 + Extra));
         end case;
         return False;
      exception
         when Constraint_Error => return True;
      end Raises;
   begin
      for Which in 1 .. 11 loop
         Expect (Raises (Which, True) and not Raises (Which, False));
      end loop;
   end Checks;
begin
   Scalars;
   Composites;
   Control;
   Objects;
   Containers;
   Checks;
end Main;
