package Scene is
   pragma Pure;
end Scene;
