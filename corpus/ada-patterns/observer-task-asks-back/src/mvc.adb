package body MVC is
   task body Model is
      Value : Integer := 0;
   begin
      loop
         select
            accept Set (V : Integer; Tell : Observer_Ref) do
               Value := V;
               Tell.Changed;
            end Set;
         or
            accept Get (V : out Integer) do
               V := Value;
            end Get;
         or
            terminate;
         end select;
      end loop;
   end Model;

   task body View is
      Shown : Integer;
   begin
      loop
         select
            accept Changed do
               Of_What.Get (Shown);
            end Changed;
         or
            terminate;
         end select;
      end loop;
   end View;
end MVC;
