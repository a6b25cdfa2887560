with Rings;

procedure UART is
   package RX is new Rings (Item => Character, Size => 3);

   task Receiver;
   task body Receiver is
   begin
      loop
         RX.Ring.Put ('U');
      end loop;
   end Receiver;

   C : Character;
begin
   loop
      RX.Ring.Get (C);
      delay 0.01;
   end loop;
end UART;
