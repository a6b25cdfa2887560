package body Pipes is
   protected body Pipe is
      procedure Write (X : Integer) is
      begin
         Data.Append (X);
      end Write;

      procedure Close is
      begin
         Closed := True;
      end Close;

      entry Read (X : out Integer; Ended : out Boolean)
        when Closed or not Data.Is_Empty is
      begin
         Ended := Data.Is_Empty;
         X := 0;
         if not Ended then
            X := Data.First_Element;
            Data.Delete_First;
         end if;
      end Read;
   end Pipe;
end Pipes;
