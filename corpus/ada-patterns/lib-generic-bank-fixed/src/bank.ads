with Sync;
package Bank is
 type Id is (Cash, Savings, Loan);
 type Money is delta 0.01 digits 12;
 procedure Transfer (From, To : Id; Amount : Money := 1.0);
end Bank;
