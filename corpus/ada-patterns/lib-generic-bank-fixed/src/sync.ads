package Sync is
 protected type Mutex is
  entry Lock;
  procedure Unlock;
 private
  Held : Boolean := False;
 end Mutex;
end Sync;
