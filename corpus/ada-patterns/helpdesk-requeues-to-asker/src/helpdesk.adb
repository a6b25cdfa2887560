with Ada.Text_IO;

procedure Helpdesk is
   type Subject is (Billing, Technical);

   task Desk is
      entry Ask (About : Subject; Answer : out Integer);
   end Desk;

   task Engineer is
      entry Start_Shift;
      entry Consult (About : Subject; Answer : out Integer);
   end Engineer;

   task body Desk is
   begin
      loop
         select
            accept Ask (About : Subject; Answer : out Integer) do
               case About is
                  when Billing   => Answer := 1;
                  when Technical => requeue Engineer.Consult;
               end case;
            end Ask;
         or
            terminate;
         end select;
      end loop;
   end Desk;

   task body Engineer is
      Notes : Integer;
   begin
      accept Start_Shift;
      Desk.Ask (Technical, Notes);
      loop
         select
            accept Consult (About : Subject; Answer : out Integer) do
               Answer := Notes + 1;
            end Consult;
         or
            terminate;
         end select;
      end loop;
   end Engineer;

   Reply : Integer;
begin
   Engineer.Start_Shift;
   Desk.Ask (About => Technical, Answer => Reply);
   Ada.Text_IO.Put_Line (Integer'Image (Reply));
end Helpdesk;
