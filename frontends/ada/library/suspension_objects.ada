package Ada.Synchronous_Task_Control is
   protected type Suspension_Object is
      procedure Set_True;
      procedure Set_False;
      function Current_State return Boolean;
      entry Suspend_Until_True;
   private
      entry Suspend;
      State : Boolean := False;
   end Suspension_Object;

   procedure Set_True (S : in out Suspension_Object);
   procedure Set_False (S : in out Suspension_Object);
   function Current_State (S : Suspension_Object) return Boolean is (S.Current_State);
   procedure Suspend_Until_True (S : in out Suspension_Object);
end Ada.Synchronous_Task_Control;

package body Ada.Synchronous_Task_Control is
   protected body Suspension_Object is
      procedure Set_True is
      begin
         State := True;
      end Set_True;

      procedure Set_False is
      begin
         State := False;
      end Set_False;

      function Current_State return Boolean is (State);

      entry Suspend_Until_True when True is
      begin
         if Suspend'Count > 0 then
            raise Program_Error;
         end if;
         requeue Suspend with abort;
      end Suspend_Until_True;

      entry Suspend when State is
      begin
         State := False;
      end Suspend;
   end Suspension_Object;

   procedure Set_True (S : in out Suspension_Object) is
   begin
      S.Set_True;
   end Set_True;

   procedure Set_False (S : in out Suspension_Object) is
   begin
      S.Set_False;
   end Set_False;

   procedure Suspend_Until_True (S : in out Suspension_Object) is
   begin
      S.Suspend_Until_True;
   end Suspend_Until_True;
end Ada.Synchronous_Task_Control;
