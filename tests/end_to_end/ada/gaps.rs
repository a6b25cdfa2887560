//! What is not modelled is counted at its line, and never passes for clean.

use super::{GATE, main_with, project_with, verdict};
use crate::support::project::{Project, assert_contains};

#[track_caller]
fn assert_gap(context: &str, declarations: &str, statements: &str, gap: &str) {
    let project = project_with(context, &format!("{GATE} {declarations}"), statements);
    let scan = project.run(&["--list-gaps"]);
    assert_contains(&scan.stderr, gap);
    assert_contains(&scan.stderr, "Not fully understood: 1 file");
    assert_eq!((scan.status, &*verdict(&project)), (0, "incomplete"));
}

#[test]
fn a_unit_that_was_not_scanned() {
    let gap = "main.adb:1: not understood: Vendor.Radio was not scanned";
    assert_gap(
        "with Vendor.Radio;",
        "",
        "if not Vendor.Radio.Is_On then Gate.Wait; end if;",
        gap,
    );
}

#[test]
fn a_handler_that_the_run_time_system_calls() {
    let context = "with Ada.Task_Termination; use Ada.Task_Termination;";
    let statements = "Set_Dependents_Fallback_Handler (Gate.Open'Access); Gate.Wait;";
    assert_gap(context, "", statements, "main.adb:4: not understood");
}

#[test]
fn a_second_body_that_nothing_tells_from_the_first() {
    let body = "package body P is procedure Run is null; end P;";
    let project = Project::new(&[
        ("p.ads", "package P is procedure Run; end P;"),
        ("p__linux.adb", body),
        ("p__windows.adb", body),
        (
            "main.adb",
            &format!("with P; {}", main_with(GATE, "P.Run;")),
        ),
    ]);
    let gap = "p__windows.adb:1: not understood: Another unit has this name";
    assert_contains(&project.run(&["--list-gaps"]).stderr, gap);
    assert_eq!(verdict(&project), "incomplete");
}

#[test]
fn a_missing_subunit() {
    let task = "task T; task body T is separate;";
    assert_gap(
        "",
        task,
        "Gate.Wait;",
        "main.adb:2: not understood: The body of this task",
    );
}

#[test]
fn a_statement_that_is_not_modelled() {
    let statements = "parallel do Gate.Open; and null; end do; Gate.Wait;";
    assert_gap(
        "",
        "",
        statements,
        "main.adb:4: not understood: This statement",
    );
}

#[test]
fn a_syntax_error() {
    assert_gap("", "", "Gate.Open (;\nGate.Wait;", "main.adb:4: syntax");
}

#[test]
fn a_policy_that_changes_what_runs() {
    let policies = [
        "pragma Queuing_Policy (Priority_Queuing);",
        "pragma Task_Dispatching_Policy (FIFO_Within_Priorities);",
        "PRAGMA LOCKING_POLICY (CEILING_LOCKING);",
        "pragma Profile (Ravenscar);",
        "pragma Detect_Blocking;",
        "pragma Assertion_Policy (Pre => Ignore, Assert => Check);",
        "pragma Debug_Policy (On);",
    ];
    for policy in policies {
        assert_gap(policy, "", "Gate.Open;", "main.adb:1: not understood");
    }
    let local = "pragma Assertion_Policy (Check);";
    assert_gap("", local, "Gate.Open;", "main.adb:2: not understood");
}

#[test]
fn a_policy_that_the_model_follows_is_no_gap() {
    let policies = "pragma Queuing_Policy (FIFO_Queuing); pragma Assertion_Policy (Ignore);";
    let project = project_with(policies, GATE, "pragma Debug (Gate.Wait); Gate.Open;");
    assert_eq!(verdict(&project), "safe");
}

#[test]
fn a_harmless_aspect_or_a_private_extension_is_no_gap() {
    let package = "package P is type A is tagged null record with Size => 64; \
        type B is new A with private; pragma Unreferenced (B); \
        private type B is new A with null record; end;";
    assert_eq!(verdict(&project_with("", package, "null;")), "safe");
}

#[test]
fn a_scheduling_policy_hides_no_hang() {
    let project = project_with("pragma Profile (Jorvik);", GATE, "Gate.Wait;");
    assert_eq!(verdict(&project), "hang");
}

#[test]
fn a_policy_before_the_body_of_a_package() {
    let body = "pragma Detect_Blocking;\npackage body P is procedure Run is null; end P;";
    let main = format!("with P; {}", main_with(GATE, "P.Run;"));
    let project = Project::new(&[
        ("p.ads", "package P is procedure Run; end P;"),
        ("p.adb", body),
        ("main.adb", &main),
    ]);
    let scan = project.run(&["--list-gaps"]);
    assert_contains(&scan.stderr, "p.adb:1: not understood");
}

#[test]
fn a_policy_in_a_configuration_file() {
    let builder = r#"package Builder is
        for Global_Configuration_Pragmas use "config/target.adc"; end Builder;"#;
    for (file, package) in [("gnat.adc", ""), ("config/target.adc", builder)] {
        let gpr = format!(r#"project App is for Source_Dirs use ("src"); {package} end App;"#);
        let project = Project::new(&[
            ("app.gpr", &gpr),
            (file, "\npragma Queuing_Policy (Priority_Queuing);\n"),
            ("src/main.adb", &main_with(GATE, "Gate.Wait;")),
        ]);
        for path in [".", "app.gpr"] {
            let scan = project.run(&[path, "--list-gaps"]);
            assert_contains(&scan.stderr, &format!("{file}:2: not understood"));
        }
        assert_eq!(verdict(&project), "incomplete");
    }
}

#[test]
fn a_configuration_file_that_is_missing() {
    let gpr = r#"project App is package Compiler is
        for Local_Configuration_Pragmas use "gone.adc"; end Compiler; end App;"#;
    let project = Project::new(&[("app.gpr", gpr), ("main.adb", &main_with(GATE, "null;"))]);
    assert_contains(&project.run(&["app.gpr", "--list-gaps"]).stderr, "gone.adc");
}

#[test]
fn an_abort_of_a_loop_that_only_spins() {
    let task = "Done : Boolean := False with Atomic; task T; \
        task body T is begin while not Done loop null; end loop; end;";
    assert_gap(
        "",
        task,
        "abort T;",
        "main.adb:2: not understood: An abort may never",
    );
}

#[test]
fn a_priority() {
    let tasks = [
        "task T with Priority => 9; task body T is begin null; end;",
        "task T is pragma Priority (9); end; task body T is begin null; end;",
        "protected P with Interrupt_Priority => 98 is end; protected body P is end;",
    ];
    for task in tasks {
        assert_gap(
            "",
            task,
            "Gate.Open;",
            "main.adb:2: not understood: Priorities",
        );
    }
}

#[test]
fn a_range_that_is_not_checked() {
    let objects = [
        "X : Float range 0.0 .. 1.0 := 0.5;",
        "type Share is digits 4 range 0.0 .. 1.0; X : Share := 0.5;",
    ];
    for object in objects {
        let gap = "main.adb:2: not understood: Values are not checked";
        assert_gap("", object, "X := X + X; Gate.Open;", gap);
    }
}

#[test]
fn an_assertion_that_a_switch_turns_on() {
    let declarations = format!("{GATE} procedure Run is null with Pre => False;");
    let main = main_with(&declarations, "pragma Assert (False); Run;");
    for (switch, is_on) in [("-gnata", true), ("-gnatoa", true), ("-gnatwa", false)] {
        let gpr = format!(
            r#"project App is package Compiler is
            for Default_Switches ("Ada") use ("{switch}"); end Compiler; end App;"#
        );
        let project = Project::new(&[("app.gpr", &gpr), ("main.adb", &main)]);
        let gaps = project.run(&["--list-gaps"]).stderr;
        for line in [2, 4] {
            let gap = format!("main.adb:{line}: not understood: The project's -gnata");
            assert_eq!(gaps.contains(&gap), is_on, "{switch}: {gaps}");
        }
        assert_eq!(verdict(&project) == "safe", !is_on);
    }
}

const VECTOR: &str = "package V is new Ada.Containers.Vectors (Positive, Integer); X : V.Vector;";

/// Declarations, statements, and the words of the gap that they are.
const SEQUENTIAL: &[(&str, &str, &str)] = &[
    (
        "type P is access all Integer; Kept : P; \
         procedure Keep (X : access Integer) is begin Kept := P (X); end;",
        "declare N : aliased Integer; begin Keep (N'Access); end;",
        "Whether what it designates lives long enough",
    ),
    (
        "function F return Integer; N : Integer := F; \
         function F return Integer is begin return 1; end;",
        "null;",
        "It may be used before this body is elaborated",
    ),
    (
        "generic package G is procedure P; end; package I is new G; \
         package body G is procedure P is null; end;",
        "I.P;",
        "It is instantiated before this body is elaborated",
    ),
    (
        r#"function "+" (A, B : Integer) return Integer is (0); N : Integer;"#,
        "N := 1 + 2;",
        "This operator may be the predefined one",
    ),
    (
        r#"type T is range 0 .. 9; X : T := 1;
        package K is function "-" (A, B : T) return T is (0); end; use K;"#,
        "X := T'(X) - T'(X);",
        "This may be the operation of the used package",
    ),
    (
        "package Q is type T is range 0 .. 9; procedure P (X : T) is null; end; type U is new Q.T; \
         package K is procedure P (X : U) is null; end; use K; X : U := 0;",
        "P (X);",
        "This may be the operation of the used package",
    ),
    (
        "X : Float := 0.1;",
        "if X + X + X = 0.3 then null; end if;",
        "The rounding of real numbers",
    ),
    (
        "type Bits is array (1 .. 2) of Boolean; B : Bits := (True, False);",
        "B := B and B;",
        "Logical operators on arrays",
    ),
    (
        r#"type K is record N : Integer; end record; function "=" (A, B : K) return Boolean is (True);
           type Pair is record A, B : K; end record; P : Pair;"#,
        "if P = P then null; end if;",
        r#"The "=" of a component"#,
    ),
    (
        "type Color is (Red); C : Color;",
        r#"C := Color'Value ("Blue");"#,
        "Whether it raises an exception",
    ),
    (
        r#"S : String := "abc"; Part : String renames S (1 .. 2);"#,
        "Part (1) := 'x';",
        "A slice that is renamed",
    ),
    (
        "type V (B : Boolean := False) is null record; Fixed : V (False); \
         procedure Flip (X : in out V) is begin X := (B => True); end;",
        "Flip (Fixed);",
        "That the call keeps its discriminants",
    ),
    (
        "type V (B : Boolean := False) is null record; type P is access all V; X : P := new V;",
        "X.all := (B => True);",
        "It is not checked whether this changes a discriminant",
    ),
    (
        "N : Integer := 0; function Next return Integer is begin N := N + 1; return N; end; \
         A, B : String (1 .. Next);",
        "A := B;",
        "It is evaluated once",
    ),
    (
        "type Grid is array (1 .. 2, 1 .. 2) of Integer; G : Grid;",
        "G := ((1 => 1, 2 => 2), (2 => 1, 3 => 2));",
        "The bounds of its rows",
    ),
    (
        r#"type Digit is ('0', '1'); type Word is array (1 .. 2) of Digit; W : Word;"#,
        r#"W := "01";"#,
        "A string of this element type",
    ),
    (
        "type Guard is new Ada.Finalization.Controlled with null record; \
         overriding procedure Finalize (G : in out Guard); \
         procedure Fail is begin raise Program_Error; end; \
         procedure Finalize (G : in out Guard) is begin Fail; end;",
        "declare G : Guard; begin null; end;",
        "If it raises an exception, the other objects",
    ),
    (
        "procedure A is null; P : access procedure := A'Access; procedure Run renames P.all;",
        "P := null; Run;",
        "The renamed name is evaluated at each call",
    ),
    (
        "Year : Ada.Calendar.Year_Number;",
        "Year := 1; exception when Constraint_Error => Gate.Wait;",
        "Whether it raises what the handler names",
    ),
    (
        "N : Natural;",
        r#"N := Ada.Strings.Fixed.Index ("a", ""); exception when Ada.Strings.Pattern_Error => Gate.Wait;"#,
        "Whether it raises what the handler names",
    ),
    (
        "type T is null record with Integer_Literal => Make; function Make (S : String) return T is (null record);",
        "null;",
        "This pragma or aspect is not modelled",
    ),
    (
        "protected P is entry E; pragma Max_Queue_Length (1); end; \
         protected body P is entry E when True is begin null; end; end;",
        "P.E;",
        "This pragma or aspect is not modelled",
    ),
    (
        "type Money is delta 0.25 digits 6; M : Money := 0.25;",
        "M := M / 2;",
        "The rounding of real numbers",
    ),
    (
        VECTOR,
        "X.Append (1, Count => 2);",
        "This operation is not modelled",
    ),
    (
        VECTOR,
        "X.Append (1); for E of X loop X.Clear; end loop;",
        "Whether this tampers",
    ),
    (
        "package V is new Ada.Containers.Bounded_Vectors (Positive, Integer);",
        "null;",
        "The capacity of its containers",
    ),
    (
        "type T is new Ada.Finalization.Controlled with null record; E : T; \
         package V is new Ada.Containers.Vectors (Positive, T); X : V.Vector;",
        "X.Append (E);",
        "The copies of it that a container makes",
    ),
    (
        "function Before (A, B : Integer) return Boolean is (A < B); \
         package V is new Ada.Containers.Vectors (Positive, Integer); \
         package S is new V.Generic_Sorting (Before);",
        "null;",
        "This goes to code that was not followed",
    ),
    (
        "N : Natural;",
        r#"N := Ada.Strings.Fixed.Index ("a", ""); exception when others => Gate.Wait;"#,
        "Whether it raises what the handler names",
    ),
    (
        "package H is new Ada.Containers.Indefinite_Holders (Integer);",
        "null;",
        "This part of the containers",
    ),
    (
        "type T is new Ada.Finalization.Controlled with null record; type P is access T; X : P;",
        "X := new T;",
        "Its finalization is followed only if it is freed",
    ),
    (
        "type T is new Ada.Finalization.Controlled with null record; \
         type Row is array (Positive range <>) of T; A : Row (1 .. 1); B : Row := A & A;",
        "null;",
        "What this adjusts and finalizes",
    ),
    (
        "type T is new Ada.Finalization.Controlled with null record; \
         type D is new T with record Part : T; end record; X : D; Y : T'Class := X;",
        "null;",
        "The controlled parts of a class-wide object",
    ),
    (
        "package P is type T is tagged null record; procedure A (X : T) is null; \
         procedure B (X : T) renames A; end; X : P.T; Y : P.T'Class := X;",
        "Y.B;",
        "This dispatches as the operation that it renames",
    ),
    (
        "procedure Fill (X : access Integer) with Import; P : access Integer := new Integer;",
        "Fill (P);",
        "What the call stores through this",
    ),
    (
        r#"S : String := "a"; procedure Spoil (X : in out String) is
           begin X := "b"; raise Program_Error; end;"#,
        "Spoil (S); exception when Program_Error => null;",
        "What it writes to a parameter",
    ),
    (
        "X : Float := 0.1;",
        "X := X * 10.0; if X > 1.0 then null; end if;",
        "The rounding of real numbers",
    ),
    (
        "type Grid is array (1 .. 2, 1 .. 2) of Integer with Convention => Fortran;",
        "null;",
        "The order of Fortran's arrays",
    ),
    (
        "",
        "null; exception when Standard'Abort_Signal => Gate.Open;",
        "A handler of an abort",
    ),
    (
        r#"type K is null record; function "=" (A, B : K) return Boolean is (False); X : K;"#,
        "if X in X then null; end if;",
        r#"The "=" that this calls"#,
    ),
    (
        "type R (B : Boolean := False) is null record; \
         package V is new Ada.Containers.Vectors (Positive, R); X : V.Vector;",
        "X.Append (R'(B => False)); X (1) := (B => True);",
        "It is not checked whether this changes a discriminant",
    ),
    (
        "package S is new Ada.Containers.Ordered_Sets (Integer); use S; A, B : Set;",
        "A := A - B;",
        "No declaration of this operator",
    ),
    (
        VECTOR,
        "for C in X.Iterate (X.First) loop null; end loop;",
        "What this loop goes through",
    ),
    (
        "package P is type T is tagged null record; function Copy (X : T) return T is (X); \
         type D is new T with null record; end; X : P.D; Y : P.T'Class := X.Copy;",
        "null;",
        "Its result keeps the tag",
    ),
    (
        r#"S : String := "abc"; subtype First is Positive range 1 .. 1;"#,
        r#"S (First range 1 .. 2) := "xy";"#,
        "The range is not checked against this subtype",
    ),
    (
        "package P is type T is tagged null record; function Make return T is (null record); \
         procedure Join (X, Y : T) is null; end; X : P.T'Class := P.Make;",
        "P.Join (X, P.Make);",
        "This takes its tag from its context",
    ),
    (
        "package P is type T is range 0 .. 9; type U is new T; \
         function \"+\" (A, B : T) return T is (0); end; use P; X : U := 1;",
        "X := X + X;",
        "The derived type may not inherit",
    ),
    (
        "X : aliased Integer;",
        "Integer'Deref (X'Address) := 1;",
        "This attribute is not modelled",
    ),
    (
        "type Row is array (1 .. 2) of Integer; R : Row := (1, 2); N : Integer;",
        r#"N := R'Reduce ("+", 0);"#,
        "This attribute is not modelled",
    ),
    (
        "function F return Integer is (9999); task T with Storage_Size => F; task body T is begin null; end;",
        "null;",
        "The call in it is not followed",
    ),
    (
        r#"function F return String is ("a"); task T is pragma Task_Name (F); end; task body T is begin null; end;"#,
        "null;",
        "The call in it is not followed",
    ),
    (
        "task T with CPU => 999; task body T is begin null; end;",
        "null;",
        "Priorities",
    ),
    (
        "type U (B : Boolean := False) is record case B is when True => N : Integer; when False => null; end case; end record with Unchecked_Union; X, Y : U;",
        "if X = Y then null; end if;",
        "The comparison of an unchecked union",
    ),
    (
        "type Money is delta 0.01 digits 4; M : Money := 99.0;",
        "M := M + M;",
        "Values are not checked against this range",
    ),
    (
        "T : Ada.Calendar.Time;",
        "T := Ada.Calendar.Time_Of (2023, 2, 31);",
        "Whether it raises an exception",
    ),
    (
        "F : Ada.Text_IO.File_Type;",
        r#"Ada.Text_IO.Put_Line (F, "a");"#,
        "Whether it raises an exception",
    ),
    (
        "N, Last : Integer;",
        r#"Ada.Integer_Text_IO.Get ("x", N, Last);"#,
        "Whether it raises an exception",
    ),
    (
        "N : Integer;",
        "Ada.Integer_Text_IO.Get (N); exception when others => Gate.Wait;",
        "Whether it raises an exception",
    ),
    ("", "delay Duration'Last;", "Here time has no limit"),
    (
        "N : Natural;",
        r#"N := Ada.Strings.Fixed.Index ("a", "");"#,
        "Whether it raises an exception",
    ),
    (
        "X : Float := 1.0;",
        "X := Float'Succ (X);",
        "Whether it raises an exception",
    ),
    (
        "S : String (1 .. 2);",
        "Ada.Integer_Text_IO.Put (S, 100);",
        "The text that this writes",
    ),
    (
        "",
        "null; exception when Storage_Error => Gate.Wait;",
        "In the model, storage never runs out",
    ),
    (
        "type P is access Integer; for P'Storage_Size use 8; X : P;",
        "X := new Integer;",
        "What its storage pool does",
    ),
    (
        "Outer : access Integer;",
        "declare N : aliased Integer; Inner : access Integer := N'Access; begin Outer := Inner; end;",
        "Whether what it designates lives long enough",
    ),
];

#[test]
fn sequential_code_whose_checks_or_results_are_not_modelled() {
    let context = "with Ada.Calendar, Ada.Containers.Bounded_Vectors, Ada.Containers.Vectors, \
        Ada.Containers.Indefinite_Holders, Ada.Containers.Ordered_Sets, \
        Ada.Finalization, Ada.Integer_Text_IO, Ada.Strings.Fixed, Ada.Text_IO;";
    for (declarations, statements, gap) in SEQUENTIAL.iter().copied() {
        let gap = format!("not understood: {gap}");
        assert_gap(context, declarations, statements, &gap);
    }
}

#[test]
fn an_operation_of_an_instance_that_only_seems_to_override() {
    let declarations = "package A is type Root is tagged null record; end; \
        package B is type Child is new A.Root with null record; procedure Run (X : Child) is null; end; \
        generic type T is new A.Root with private; package G is type Own is new T with null record; \
        private procedure Run (X : Own) is null; end; \
        package I is new G (B.Child); X : I.Own;";
    assert_gap("", declarations, "I.Run (X);", "It is taken to override");
    let meant = (declarations.replace("new A.Root with private", "new B.Child with private"))
        .replace("private procedure", "overriding procedure");
    assert_eq!(verdict(&project_with("", &meant, "I.Run (X);")), "safe");
}

#[test]
fn output_and_the_clock_are_no_gap() {
    let context = "with Ada.Real_Time, Ada.Text_IO; use Ada.Real_Time, Ada.Text_IO;";
    let statements = "Put_Line (Standard_Error, \"late\"); delay until Clock + Milliseconds (5);";
    assert_eq!(verdict(&project_with(context, "", statements)), "safe");
}
