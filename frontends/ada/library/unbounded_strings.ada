--  What is not here is pure, and gives an unknown.
package Ada.Strings.Unbounded is
   type Unbounded_String is record
      Text : String := "";
   end record;
   Null_Unbounded_String : constant Unbounded_String := (Text => "");

   function To_Unbounded_String (Source : String) return Unbounded_String is (Text => Source);
   function To_String (Source : Unbounded_String) return String;
   function Length (Source : Unbounded_String) return Natural is (Source.Text'Length);

   function "=" (Left : Unbounded_String; Right : String) return Boolean is (Left.Text = Right);
   function "=" (Left : String; Right : Unbounded_String) return Boolean is (Left = Right.Text);
   function "&" (Left, Right : Unbounded_String) return Unbounded_String is (Text => Left.Text & Right.Text);
   function "&" (Left : Unbounded_String; Right : String) return Unbounded_String is (Text => Left.Text & Right);
   function "&" (Left : String; Right : Unbounded_String) return Unbounded_String is (Text => Left & Right.Text);
   function "&" (Left : Unbounded_String; Right : Character) return Unbounded_String is (Text => Left.Text & Right);
end Ada.Strings.Unbounded;

package body Ada.Strings.Unbounded is
   function To_String (Source : Unbounded_String) return String is
      From_One : constant String (1 .. Source.Text'Length) := Source.Text;
   begin
      return From_One;
   end To_String;
end Ada.Strings.Unbounded;
