package body Bank is
 type Account is limited record M : Sync.Mutex; Bal : Money := 0.0; end record;
 Book : array (Id) of Account;
 procedure Transfer (From, To : Id; Amount : Money := 1.0) is
  A : Account renames Book (Id'Min (From, To));
  B : Account renames Book (Id'Max (From, To));
 begin
  if From = To then return; end if;
  A.M.Lock; delay 0.01;
  B.M.Lock;
  Book (From).Bal := Book (From).Bal - Amount;
  B.M.Unlock; A.M.Unlock;
 end Transfer;
end Bank;
