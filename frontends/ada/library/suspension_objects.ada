package Ada.Synchronous_Task_Control is
   protected type Suspension_Object is
      procedure Set_True;
      procedure Set_False;
      function Current_State return Boolean;
      entry Suspend;
   private
      entry Suspend_Until_True;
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

      entry Suspend when True is
      begin
         if Suspend_Until_True'Count > 0 then
            raise Program_Error;
         end if;
         requeue Suspend_Until_True with abort;
      end Suspend;

      entry Suspend_Until_True when State is
      begin
         State := False;
      end Suspend_Until_True;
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
      S.Suspend;
   end Suspend_Until_True;
end Ada.Synchronous_Task_Control;
