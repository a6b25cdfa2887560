package body Scene.Sync is
   protected body Mutex is
      entry Enter when Holders = 0 is
      begin
         Holders := 1;
      end Enter;
      procedure Leave is
      begin
         Holders := 0;
      end Leave;
   end Mutex;

   overriding procedure Initialize (H : in out Hold) is
   begin
      H.M.Enter;
   end Initialize;

   overriding procedure Finalize (H : in out Hold) is
   begin
      H.M.all.Leave;
   end Finalize;
end Scene.Sync;
