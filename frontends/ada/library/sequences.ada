--  Vectors and lists. What is not here makes the container unknown.
generic
   Formals;
package Unit is
   type Store is array (Positive) of Element_Type;
   type Holder is tagged record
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
   function First_Index (Container : Holder) return Integer is (Index_Type'First);
   function Last_Index (Container : Holder) return Integer is (Index_Type'First + Container.Used - 1);

   function At_Place (Container : Holder; Place : Integer) return Cursor is
     (if Place in 1 .. Container.Used then (Container'Access, Place) else No_Element);
   function To_Cursor (Container : Holder; Index : Integer) return Cursor is
     (At_Place (Container, Index - Index_Type'First + 1));
   function First (Container : Holder) return Cursor is (At_Place (Container, 1));
   function Last (Container : Holder) return Cursor is (At_Place (Container, Container.Used));
   function Has_Element (Position : Cursor) return Boolean is (Position.Place /= 0);
   function Next (Position : Cursor) return Cursor is
     (if Has_Element (Position) then At_Place (Position.Owner.all, Position.Place + 1) else No_Element);
   procedure Next (Position : in out Cursor);
   function Find (Container : Holder; Item : Element_Type) return Cursor;
   function Contains (Container : Holder; Item : Element_Type) return Boolean is
     (Has_Element (Find (Container, Item)));

   function Element (Position : Cursor) return Element_Type is (Position.Owner.Items (Position.Place));
   function Element (Container : Holder; Index : Index_Type) return Element_Type is
     (Element (To_Cursor (Container, Index)));
   function First_Element (Container : Holder) return Element_Type is (Element (First (Container)));
   function Last_Element (Container : Holder) return Element_Type is (Element (Last (Container)));
   function Reference (Container : Holder; Position : Cursor) return access Element_Type is
     (Position.Owner.Items (Position.Place)'Access);
   function Reference (Container : Holder; Index : Index_Type) return access Element_Type is
     (Reference (Container, To_Cursor (Container, Index)));

   procedure Replace_Element (Container : in out Holder; Index : Index_Type; New_Item : Element_Type);
   procedure Append (Container : in out Holder; New_Item : Element_Type);
   procedure Prepend (Container : in out Holder; New_Item : Element_Type);
   procedure Delete (Container : in out Holder; Position : in out Cursor);
   procedure Delete (Container : in out Holder; Index : Index_Type);
   procedure Delete_First (Container : in out Holder);
   procedure Delete_Last (Container : in out Holder);
   procedure Clear (Container : in out Holder);
   procedure Reserve_Capacity (Container : Holder; Capacity : Integer) is null;
   procedure Iterate (Container : Holder; Process : access procedure (Position : Cursor));
end Unit;

package body Unit is
   procedure Remove (Container : in out Holder; From : Integer) is
   begin
      if From in 1 .. Container.Used then
         for Place in From .. Container.Used loop
            Container.Items (Place) := Container.Items (Place + 1);
         end loop;
         Container.Used := Container.Used - 1;
      end if;
   end Remove;

   procedure Next (Position : in out Cursor) is
   begin
      Position := Next (Position);
   end Next;

   function Find (Container : Holder; Item : Element_Type) return Cursor is
   begin
      for Place in 1 .. Container.Used loop
         if Container.Items (Place) = Item then
            return At_Place (Container, Place);
         end if;
      end loop;
      return No_Element;
   end Find;

   procedure Replace_Element (Container : in out Holder; Index : Index_Type; New_Item : Element_Type) is
   begin
      Reference (Container, Index).all := New_Item;
   end Replace_Element;

   procedure Append (Container : in out Holder; New_Item : Element_Type) is
      Checked : constant Index_Type := Index_Type'First + Container.Used;
   begin
      Container.Used := Container.Used + 1;
      Container.Items (Container.Used) := New_Item;
   end Append;

   procedure Prepend (Container : in out Holder; New_Item : Element_Type) is
      Checked : constant Index_Type := Index_Type'First + Container.Used;
   begin
      for Place in reverse 1 .. Container.Used loop
         Container.Items (Place + 1) := Container.Items (Place);
      end loop;
      Container.Items (1) := New_Item;
      Container.Used := Container.Used + 1;
   end Prepend;

   procedure Delete (Container : in out Holder; Position : in out Cursor) is
   begin
      if not Has_Element (Position) then
         raise Constraint_Error;
      elsif Position.Owner /= Container'Access then
         raise Program_Error;
      end if;
      Remove (Container, Position.Place);
      Position := No_Element;
   end Delete;

   procedure Delete (Container : in out Holder; Index : Index_Type) is
      Place : constant Integer range 1 .. Container.Used + 1 := Index - Index_Type'First + 1;
   begin
      Remove (Container, Place);
   end Delete;

   procedure Delete_First (Container : in out Holder) is
   begin
      Remove (Container, 1);
   end Delete_First;

   procedure Delete_Last (Container : in out Holder) is
   begin
      Remove (Container, Container.Used);
   end Delete_Last;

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
