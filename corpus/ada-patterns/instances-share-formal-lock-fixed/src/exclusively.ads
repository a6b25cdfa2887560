with Monitors;

generic
   with package Monitor is new Monitors (<>);
   with procedure Action;
procedure Exclusively;
