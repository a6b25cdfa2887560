with Sync;
package body Bank is
 Locks : array (Id) of Sync.Mutex;
 procedure Transfer (From, To : Id) is begin
  if From = To then return; end if;
  if From /= To then
   Locks (From).Lock; delay 0.01;
   Locks (To).Lock;
  else Locks (To).Lock; Locks (From).Lock; end if;
  Locks (From).Unlock; Locks (To).Unlock;
 end Transfer;
end Bank;
