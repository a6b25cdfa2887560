package Scene.Assets is
   procedure Draw;
   procedure Reload;
end Scene.Assets;
