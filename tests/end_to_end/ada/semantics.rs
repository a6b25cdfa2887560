//! The checker computes what GNAT does. The outside tests run the same programs there.

use std::fs;

use super::{GATE, assert_holds, project_with, verdict};
use crate::programs::NOTHING;
use crate::support::corpus::Case;
use crate::support::project::{Project, assert_contains};

#[test]
fn every_expectation_is_reached_and_holds() {
    for name in [
        "constraints-raise-as-gnat",
        "language-computes-as-gnat",
        "tasking-behaves-as-gnat",
    ] {
        let case = Case::named(&format!("ada-patterns/{name}"));
        assert_eq!(verdict(&case.project()), "safe", "{name}");
        let source = fs::read_to_string(&case.sources()[0]).unwrap();
        let (front, back) = source.rsplit_once("Expect (").unwrap();
        let broken = format!("{front}Expect (False); Expect ({back}");
        assert_eq!(verdict(&Project::new(&[("main.adb", &broken)])), "hang");
    }
}

#[test]
fn one_long_step_keeps_to_the_limit_on_memory() {
    let declarations = "type T is tagged null record; X : array (1 .. 100_000_000) of T;";
    let check = project_with("", declarations, "null;").run(&["check", ".", "--max-memory", "20"]);
    assert_contains(&check.stdout, "--max-memory");
}

#[test]
fn imported_code_may_store_into_what_it_is_pointed_to() {
    let declarations = format!(
        "{GATE} N : aliased Integer := 0; procedure Fill (X : access Integer) with Import;"
    );
    let statements = "Fill (N'Access); if N /= 0 then Gate.Wait; end if;";
    assert_eq!(
        verdict(&project_with("", &declarations, statements)),
        "hang"
    );
}

#[test]
fn a_timing_event_is_cancelled_at_the_end_of_its_scope() {
    let context =
        "with Ada.Real_Time.Timing_Events; use Ada.Real_Time, Ada.Real_Time.Timing_Events;";
    let gate = GATE.replace("procedure Open", "procedure Open (E : in out Timing_Event)");
    let run = |inside, after| {
        let statements = format!(
            "declare E : Timing_Event; begin E.Set_Handler (Seconds (1), Gate.Open'Access); \
             {inside} end; {after}"
        );
        verdict(&project_with(context, &gate, &statements))
    };
    assert_eq!(
        [run("Gate.Wait;", ""), run("", "Gate.Wait;")],
        ["safe", "hang"]
    );
}

#[test]
fn the_task_lock_counts_its_owner_and_keeps_others_out() {
    let other = "task T is entry Go; end; task body T is begin accept Go; Lock; Unlock; end;";
    let run = |statements| {
        verdict(&project_with(
            "with GNAT.Task_Lock; use GNAT.Task_Lock;",
            other,
            statements,
        ))
    };
    assert_eq!(run("Lock; Lock; T.Go; Unlock; Unlock;"), "safe");
    assert_eq!(run("Lock; Lock; T.Go; Unlock;"), "hang");
}

#[test]
fn an_abort_does_not_end_the_wait_for_a_suspension_object() {
    let context = "with Ada.Synchronous_Task_Control; use Ada.Synchronous_Task_Control;";
    let task = "S : Suspension_Object; task T; task body T is begin Suspend_Until_True (S); end;";
    let run = |statements| verdict(&project_with(context, task, statements));
    assert_eq!(
        [run("abort T;"), run("Set_True (S); abort T;")],
        ["hang", "safe"]
    );
}

#[test]
fn a_shift_of_a_type_without_a_model_is_not_that_of_another_type() {
    let declarations = format!("{GATE} X : Unsigned_64 := 1024;");
    let statements = "if Shift_Right (X, 9) = 2 then Gate.Wait; end if;";
    let project = project_with(
        "with Interfaces; use Interfaces;",
        &declarations,
        statements,
    );
    assert_eq!(verdict(&project), "incomplete");
}

#[test]
fn a_race_on_a_plain_variable_is_explored() {
    let declarations = format!(
        "{GATE} Step : Integer := 0; task T; \
         task body T is begin Step := 1; Step := 2; end;"
    );
    let project = project_with("", &declarations, "if Step = 1 then Gate.Wait; end if;");
    assert_eq!(project.findings(&[]), ["starvation main.adb:4"]);
}

#[test]
fn a_busy_wait_hangs_only_if_nothing_sets_its_flag() {
    let scan = |value| {
        let declarations = format!(
            "Ready : Boolean := False with Atomic; task T; \
             task body T is begin Ready := {value}; end;"
        );
        project_with("", &declarations, "while not Ready loop null; end loop;").findings(&[])
    };
    assert_eq!(scan("True"), NOTHING);
    assert_eq!(scan("False"), ["starvation main.adb:4"]);
}

#[test]
fn a_condition_on_input_is_the_same_at_a_lock_and_at_its_release() {
    let declarations = "S : Binary_Semaphore (True, 0); \
        A : constant Integer := Argument_Count; B : constant Boolean := End_Of_File; \
        function Is_Shared (N : Integer; F : Boolean) return Boolean is (N > 2 xor F);";
    let statements = "if Is_Shared (A, B) then S.Seize; end if; \
        if Is_Shared (A, B) then S.Release; end if; S.Seize;";
    let context = "with Ada.Command_Line, Ada.Text_IO, GNAT.Semaphores; \
        use Ada.Command_Line, Ada.Text_IO, GNAT.Semaphores;";
    assert_eq!(
        verdict(&project_with(context, declarations, statements)),
        "safe"
    );
}

#[test]
fn an_interrupt_may_open_a_barrier() {
    let handled = GATE.replace(
        "procedure Open;",
        "procedure Open with Attach_Handler => 2;",
    );
    assert_eq!(
        project_with("", &handled, "Gate.Wait;").findings(&[]),
        NOTHING
    );
    assert_eq!(
        project_with("", GATE, "Gate.Wait;").findings(&[]),
        ["starvation main.adb:4"]
    );
}

#[test]
fn the_schedule_names_tasks_entries_and_exceptions() {
    let report = Case::named("ada/worker-dies-before-latch")
        .project()
        .run(&[]);
    assert_contains(&report.stdout, "South ends with the exception Empty_Shard");
    assert_contains(&report.stdout, "Main waits for the barrier of Latch.Wait");
}

#[test]
fn an_exception_is_raised_where_the_language_has_one() {
    let wide = "procedure Widen (X : in out Long_Integer) is begin X := X * 2 ** 40; end; \
        procedure Keep (X : in out Integer) is null; L : Long_Integer := 2 ** 40; N : Integer := 0;";
    let row = "R : array (1 .. 2) of Integer; N : Integer := 2; S : Integer;";
    let stop = "procedure Stop (Now : Boolean) with No_Return; procedure Stop (Now : Boolean) is \
        begin if Now then raise Tasking_Error; end if; end;";
    let list =
        "package L is new Ada.Containers.Doubly_Linked_Lists (Integer); X : L.List; C : L.Cursor;";
    let input = "N : Integer := 1; S : Integer := Ada.Command_Line.Argument_Count;";
    let pair = "package P is type T is tagged null record; procedure Join (X, Y : T) is null; \
        type U is new T with null record; end; X : P.T; Y : P.U; A : P.T'Class := X; B : P.T'Class := Y;";
    let reals = "F : Float := 0.0; D : Duration := 0.0;";
    let cases = [
        (wide, "L := 1; Keep (Integer (L));", "Keep (Integer (L));"),
        (
            wide,
            "Widen (Long_Integer (N));",
            "N := 1; Widen (Long_Integer (N));",
        ),
        (row, "S := R (N)'Size;", "S := R (N + 1)'Size;"),
        (pair, "P.Join (A, A);", "P.Join (A, B);"),
        (reals, "F := 1.0 / F;", "D := 1.0 / D;"),
        (stop, "Stop (True);", "Stop (False);"),
        (list, "L.Next (C);", "X.Delete (C);"),
        (input, "S := S / N;", "S := S / (N - 1);"),
        (
            input,
            "S := (S - 1) + 1 / N;",
            "S := (S - 1) + 1 / (N - 1);",
        ),
    ];
    let context = "with Ada.Command_Line, Ada.Containers.Doubly_Linked_Lists;";
    for (declarations, passes, raises) in cases {
        for (statements, expected) in [(passes, "safe"), (raises, "hang")] {
            let nested = format!("{GATE} {declarations} procedure Run is begin {statements} end;");
            let run = "Run; exception when Constraint_Error | Program_Error => Gate.Wait;";
            let project = project_with(context, &nested, run);
            assert_eq!(verdict(&project), expected, "{statements}");
        }
    }
}

#[test]
fn a_loop_waits_in_the_turns_in_which_it_only_looks_and_prints() {
    let declarations = "Item : Integer := 0 with Atomic; \
        task Feeder; task body Feeder is begin Item := 1; Item := Last; end;";
    let statements = r#"loop exit when Item < 0;
        if Item > 0 then Ada.Text_IO.Put_Line ("job"); else delay 0.1; end if; end loop;"#;
    for (last, expected, status) in [("0", "hang", 1), ("-1", "safe", 0), ("2", "hang", 1)] {
        let declarations = declarations.replace("Last", last);
        let project = project_with("with Ada.Text_IO;", &declarations, statements);
        assert_eq!(verdict(&project), expected, "{last}");
        assert_eq!(project.run(&[]).status, status, "{last}");
    }
}

#[test]
fn a_periodic_loop_waits_unless_it_looks_at_its_release_time() {
    let context = "with Ada.Real_Time; use Ada.Real_Time;";
    let run = |start, extra| {
        let declarations = format!(
            "Stop : Boolean := False with Atomic; task T; task body T is \
             Next : Time := Clock; Last : constant Time := Clock; begin while not Stop loop \
             Next := Next + Milliseconds (10); delay until Next; {extra} end loop; end;"
        );
        verdict(&project_with(context, &declarations, start))
    };
    assert_eq!(run("null;", ""), "hang");
    assert_eq!(run("Stop := True;", ""), "safe");
    assert_ne!(run("null;", "exit when Next > Last;"), "hang");
}

#[test]
fn an_operator_of_a_formal_type_is_not_that_of_the_counters_beside_it() {
    let generic = r#"generic type Item is private; with function "<" (A, B : Item) return Boolean;
        function Score (A, B : Item) return Natural;
        function Score (A, B : Item) return Natural is N : Natural := 0; begin
        for Turn in 1 .. 3 loop if Turn < 2 or N + 1 < 0 then N := N + 1; end if; end loop;
        return (if A < B then N + 10 else N); end;
        function Falling is new Score (Integer, ">");"#;
    assert_holds("", generic, "Falling (2, 1) = 11 and Falling (1, 2) = 1");
    let used = r#"generic type Item is private; package G is type Box is null record;
        function "+" (A : Box; B : Item) return Integer is (7); end;
        package I is new G (Integer); use I; B : Box; N : Integer := 1;"#;
    assert_holds("", used, "B + N = 7");
    let vector = "function Same (A, B : Integer) return Boolean is (A mod 2 = B mod 2); \
        package V is new Ada.Containers.Vectors (Positive, Integer, Same); \
        function Has (N : Integer) return Boolean is X : V.Vector; \
        begin X.Append (1); return X.Contains (N); end;";
    assert_holds(
        "with Ada.Containers.Vectors;",
        vector,
        "Has (3) and not Has (2)",
    );
}

#[test]
fn a_component_that_is_given_its_record_starts_last_and_ends_first() {
    let declarations = "Log : Integer := 0; type Whole; \
        type Part (K : Integer; Owner : access Whole) is new Limited_Controlled with null record; \
        overriding procedure Initialize (X : in out Part); overriding procedure Finalize (X : in out Part); \
        type Whole is limited record A : Part (1, Whole'Access); B : Part (2, null); end record; \
        procedure Initialize (X : in out Part) is begin Log := Log * 10 + X.K; end; \
        procedure Finalize (X : in out Part) is begin Log := Log * 10 + X.K; end; \
        function Run return Integer is begin declare X : Whole; begin null; end; return Log; end;";
    let context = "with Ada.Finalization; use Ada.Finalization;";
    assert_holds(context, declarations, "Run = 2112");
}

#[test]
fn a_pure_function_is_not_taken_for_input_beside_text_io() {
    let context =
        "with Ada.Characters.Handling, Ada.Text_IO; use Ada.Characters.Handling, Ada.Text_IO;";
    for (value, expected) in [(r#"To_Upper ("a")"#, "incomplete"), ("Get_Line", "hang")] {
        let statements = format!(r#"if {value} /= "A" then Gate.Wait; end if;"#);
        assert_eq!(verdict(&project_with(context, GATE, &statements)), expected);
    }
}

#[test]
fn a_result_keeps_the_tag_that_its_call_gives_it() {
    let packages = "package A is type Size is (Small); type T is tagged null record; \
        function Make (S : Size) return T is (null record); function Copy (X : T) return T is (X); \
        function Rank (X : T) return Integer is (1); end; \
        package B is type U is new A.T with record N : Integer; end record; \
        function Make (S : A.Size) return U is (N => 2); function Copy (X : U) return U is (X); \
        function Rank (X : U) return Integer is (X.N); end; \
        X : A.T'Class := B.Make (A.Small);";
    assert_holds("", packages, "A.Rank (X) = 2 and A.Rank (A.Copy (X)) = 2");
}
