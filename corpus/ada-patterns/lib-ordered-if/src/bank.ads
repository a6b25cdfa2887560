package Bank is
 type Id is range 1 .. 4;
 procedure Transfer (From, To : Id);
end Bank;
