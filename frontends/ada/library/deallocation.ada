generic
   type Object (<>) is limited private;
   type Name is access Object;
procedure Unit (X : in out Name);
