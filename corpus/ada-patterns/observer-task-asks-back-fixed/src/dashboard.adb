with MVC;

procedure Dashboard is
   Speed : aliased MVC.Model;
   Dial  : aliased MVC.View (Speed'Access);
begin
   Speed.Set (88, Tell => Dial'Unchecked_Access);
end Dashboard;
