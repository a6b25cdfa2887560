package Sessions is
   type Session_Id is range 1 .. 3;
   procedure Open (Id : Session_Id);
   procedure Close_All (Closed : out Natural);
end Sessions;
