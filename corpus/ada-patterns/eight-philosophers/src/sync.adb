package body Sync is
 protected body Mutex is
  entry Lock when not Held is begin Held := True; end Lock;
  procedure Unlock is begin Held := False; end Unlock;
 end Mutex;
end Sync;
