with Sync;
package body Table is
 L : array (0 .. 3) of Sync.Mutex;
 procedure Put (Key : Natural) is begin
  L (Key mod 4).Lock;
  L (Key mod 4).Unlock;
 end Put;
end Table;
