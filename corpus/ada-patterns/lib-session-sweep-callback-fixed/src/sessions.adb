with Ada.Containers.Ordered_Maps;

package body Sessions is
   package Maps is new Ada.Containers.Ordered_Maps (Session_Id, Boolean);

   protected Table is
      procedure Set (Id : Session_Id; Live : Boolean);
      procedure Clear;
      procedure For_Each (Action : not null access procedure (Id : Session_Id));
   private
      Items : Maps.Map;
   end Table;

   protected body Table is
      procedure Set (Id : Session_Id; Live : Boolean) is
      begin
         Items.Include (Id, Live);
      end Set;

      procedure Clear is
      begin
         Items.Clear;
      end Clear;

      procedure For_Each (Action : not null access procedure (Id : Session_Id)) is
      begin
         for Id in Session_Id loop
            if Items.Contains (Id) then
               Action (Id);
            end if;
         end loop;
      end For_Each;
   end Table;

   procedure Open (Id : Session_Id) is
   begin
      Table.Set (Id, Live => True);
   end Open;

   procedure Close_All (Closed : out Natural) is
      procedure Close (Id : Session_Id) is
      begin
         Closed := Closed + 1;
      end Close;
   begin
      Closed := 0;
      Table.For_Each (Close'Access);
      Table.Clear;
   end Close_All;
end Sessions;
