with Scene.Sync;

package body Scene.Assets is
   Meshes   : constant Sync.Mutex_Ref := new Sync.Mutex;
   Textures : constant Sync.Mutex_Ref := new Sync.Mutex;
   Dirty    : Boolean := False;

   procedure Draw is
      M : Sync.Hold (Meshes);
      T : Sync.Hold (Textures);
   begin
      Dirty := False;
   end Draw;

   procedure Reload is
      T : Sync.Hold (Textures);
      M : Sync.Hold (Meshes);
   begin
      Dirty := True;
   end Reload;
end Scene.Assets;
