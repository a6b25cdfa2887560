package Railway is
   type Section is (Station, Bridge, Yard);
   procedure Move (From, To : Section);
end Railway;
