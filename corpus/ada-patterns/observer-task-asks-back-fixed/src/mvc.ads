package MVC is
   type Observer is task interface;
   procedure Changed (O : in out Observer) is abstract;
   type Observer_Ref is access all Observer'Class;

   type Source is synchronized interface;
   procedure Get (S : in out Source; V : out Integer) is abstract;

   task type Model is new Source with
      entry Set (V : Integer; Tell : Observer_Ref);
      overriding entry Get (V : out Integer);
   end Model;

   task type View (Of_What : not null access Source'Class) is new Observer with
      overriding entry Changed;
   end View;
end MVC;
