--  Maps and sets. What is not here makes the container unknown.
generic
   Formals;
package Unit is
   type Key_Store is array (Positive) of Key_Type;
   type Store is array (Positive) of Element_Type;
   type Holder is tagged record
      Keys  : Key_Store;
      Items : Store;
      Used  : Natural := 0;
   end record;
   Empty_Holder : constant Holder := (others => <>);

   type Cursor is record
      Owner : access Holder;
      Place : Natural := 0;
   end record;
   No_Element : constant Cursor := (null, 0);

   function Length (Container : Holder) return Natural is (Container.Used);
   function Is_Empty (Container : Holder) return Boolean is (Container.Used = 0);

   function At_Place (Container : Holder; Place : Integer) return Cursor is
     (if Place in 1 .. Container.Used then (Container'Access, Place) else No_Element);
   function First (Container : Holder) return Cursor is (At_Place (Container, 1));
   function Has_Element (Position : Cursor) return Boolean is (Position.Place /= 0);
   function Next (Position : Cursor) return Cursor is
     (if Has_Element (Position) then At_Place (Position.Owner.all, Position.Place + 1) else No_Element);
   procedure Next (Position : in out Cursor);
   function Find (Container : Holder; Key : Key_Type) return Cursor;
   function Contains (Container : Holder; Key : Key_Type) return Boolean is (Has_Element (Find (Container, Key)));

   function Key (Position : Cursor) return Key_Type is (Position.Owner.Keys (Position.Place));
   function Element (Position : Cursor) return Element_Type is (Position.Owner.Items (Position.Place));
   function Element (Container : Holder; Key : Key_Type) return Element_Type is (Element (Find (Container, Key)));
   function First_Key (Container : Holder) return Key_Type is (Key (First (Container)));
   function First_Element (Container : Holder) return Element_Type is (Element (First (Container)));
   function Reference (Container : Holder; Position : Cursor) return access Element_Type is
     (Position.Owner.Items (Position.Place)'Access);
   function Reference (Container : Holder; Key : Key_Type) return access Element_Type is
     (Reference (Container, Find (Container, Key)));

   procedure Include (Container : in out Holder; Key : Key_Type; New_Item : Element_Type);
   procedure Insert (Container : in out Holder; Key : Key_Type; New_Item : Element_Type);
   procedure Replace (Container : in out Holder; Key : Key_Type; New_Item : Element_Type);
   procedure Delete (Container : in out Holder; Position : in out Cursor);
   procedure Delete (Container : in out Holder; Key : Key_Type);
   procedure Exclude (Container : in out Holder; Key : Key_Type);
   procedure Delete_First (Container : in out Holder);
   procedure Clear (Container : in out Holder);
   procedure Reserve_Capacity (Container : Holder; Capacity : Integer) is null;
   procedure Iterate (Container : Holder; Process : access procedure (Position : Cursor));
end Unit;

package body Unit is
   function Are_Same (A, B : Key_Type) return Boolean is (Same_Test);
   function Comes_Before (A, B : Key_Type) return Boolean is (Order_Test);

   --  Only what the user's function does matters.
   procedure Call_Hash (Key : Key_Type) is
      Value : constant Integer := Hash_Value;
   begin
      null;
   end Call_Hash;

   procedure Remove (Container : in out Holder; Position : Cursor) is
   begin
      if Has_Element (Position) then
         for Place in Position.Place .. Container.Used loop
            Container.Keys (Place)  := Container.Keys (Place + 1);
            Container.Items (Place) := Container.Items (Place + 1);
         end loop;
         Container.Used := Container.Used - 1;
      end if;
   end Remove;

   procedure Next (Position : in out Cursor) is
   begin
      Position := Next (Position);
   end Next;

   function Find (Container : Holder; Key : Key_Type) return Cursor is
   begin
      if Container.Used > 0 then
         Call_Hash (Key);
      end if;
      for Place in 1 .. Container.Used loop
         if Are_Same (Container.Keys (Place), Key) then
            return At_Place (Container, Place);
         end if;
      end loop;
      return No_Element;
   end Find;

   procedure Include (Container : in out Holder; Key : Key_Type; New_Item : Element_Type) is
      Place : Natural := Find (Container, Own_Key).Place;
   begin
      if Place = 0 then
         Call_Hash (Own_Key);
         Container.Used := Container.Used + 1;
         Place := Container.Used;
         while Place > 1 and then Comes_Before (Own_Key, Container.Keys (Place - 1)) loop
            Container.Keys (Place)  := Container.Keys (Place - 1);
            Container.Items (Place) := Container.Items (Place - 1);
            Place := Place - 1;
         end loop;
      end if;
      Container.Keys (Place)  := Own_Key;
      Container.Items (Place) := New_Item;
   end Include;

   procedure Insert (Container : in out Holder; Key : Key_Type; New_Item : Element_Type) is
   begin
      if Contains (Container, Own_Key) then
         raise Constraint_Error;
      end if;
      Include (Container, Key, New_Item);
   end Insert;

   procedure Replace (Container : in out Holder; Key : Key_Type; New_Item : Element_Type) is
   begin
      Reference (Container, Own_Key).all := New_Item;
   end Replace;

   procedure Delete (Container : in out Holder; Position : in out Cursor) is
   begin
      if not Has_Element (Position) then
         raise Constraint_Error;
      elsif Position.Owner /= Container'Access then
         raise Program_Error;
      end if;
      Remove (Container, Position);
      Position := No_Element;
   end Delete;

   procedure Delete (Container : in out Holder; Key : Key_Type) is
   begin
      if not Contains (Container, Key) then
         raise Constraint_Error;
      end if;
      Exclude (Container, Key);
   end Delete;

   procedure Exclude (Container : in out Holder; Key : Key_Type) is
   begin
      Remove (Container, Find (Container, Key));
   end Exclude;

   procedure Delete_First (Container : in out Holder) is
   begin
      Remove (Container, First (Container));
   end Delete_First;

   procedure Clear (Container : in out Holder) is
   begin
      Container.Used := 0;
   end Clear;

   procedure Iterate (Container : Holder; Process : access procedure (Position : Cursor)) is
   begin
      for Place in 1 .. Container.Used loop
         Process (At_Place (Container, Place));
      end loop;
   end Iterate;
end Unit;
