//! What the lock summaries find in a library, and the look-alikes that they leave alone.

use crate::programs::NOTHING;
use crate::support::project::{Project, assert_contains};

/// Lock types under names that say nothing.
const LOCKS: &str = "with Ada.Task_Identification; use Ada.Task_Identification;
with Ada.Finalization;
package Sync is
   protected type Plain is entry P; procedure V; private Busy : Boolean := False; end;
   protected type Counted (N : Natural := 1) is entry P; procedure V; private Left : Natural := N; end;
   protected type Owned is entry P; procedure V;
   private entry Later; Depth : Natural := 0; Owner : Task_Id; end;
   protected type Shared is entry R; procedure End_R; entry W; procedure End_W;
   private Readers : Natural := 0; Writing : Boolean := False; end;
   protected type Tried is entry P; procedure Try (Got : out Boolean); procedure V;
   private Busy : Boolean := False; end;
   protected type Slot is entry Put (X : Integer); entry Get (X : out Integer); procedure Clear;
   private Full : Boolean := False; end;
   type Guard (L : access Plain) is new Ada.Finalization.Limited_Controlled with null record;
   overriding procedure Initialize (G : in out Guard);
   overriding procedure Finalize (G : in out Guard);
end Sync;
package body Sync is
   protected body Plain is
      entry P when not Busy is begin Busy := True; end;
      procedure V is begin Busy := False; end;
   end;
   protected body Counted is
      entry P when Left > 0 is begin Left := Left - 1; end;
      procedure V is begin Left := Left + 1; end;
   end;
   protected body Owned is
      entry P when True is begin
         if Depth > 0 and then Owner /= P'Caller then requeue Later; end if;
         Owner := P'Caller; Depth := Depth + 1;
      end;
      entry Later when Depth = 0 is begin Owner := Later'Caller; Depth := 1; end;
      procedure V is begin Depth := Depth - 1; end;
   end;
   protected body Shared is
      entry R when not Writing is begin Readers := Readers + 1; end;
      procedure End_R is begin Readers := Readers - 1; end;
      entry W when not Writing and Readers = 0 is begin Writing := True; end;
      procedure End_W is begin Writing := False; end;
   end;
   protected body Tried is
      entry P when not Busy is begin Busy := True; end;
      procedure Try (Got : out Boolean) is begin Got := not Busy; Busy := True; end;
      procedure V is begin Busy := False; end;
   end;
   protected body Slot is
      entry Put (X : Integer) when not Full is begin Full := True; end;
      entry Get (X : out Integer) when Full is begin X := 0; Full := False; end;
      procedure Clear is begin Full := False; end;
   end;
   procedure Initialize (G : in out Guard) is begin G.L.P; end;
   procedure Finalize (G : in out Guard) is begin G.L.V; end;
end Sync;";

/// A package whose body has each of the declarations on a line, from line 2. Its main program
/// calls nothing, so no search has a client with arguments.
fn library(visible: &str, declarations: &[&str]) -> Project {
    let body = format!(
        "with Ada.Text_IO, Sync; use Ada.Text_IO, Sync; package body Lib is\n{}\nend Lib;",
        declarations.join("\n")
    );
    Project::new(&[
        ("sync.ada", LOCKS),
        ("lib.ads", &format!("package Lib is {visible} end Lib;")),
        ("lib.adb", &body),
        ("main.adb", "with Lib; procedure Main is begin null; end;"),
    ])
}

const TWO: &str = "procedure A (X : Integer); procedure B (X : Integer);";

/// The findings where `A` is on line 3 and `B` on line 4.
fn findings(objects: &str, a: &str, b: &str) -> Vec<String> {
    let [a, b] = [("A", a), ("B", b)]
        .map(|(name, code)| format!("procedure {name} (X : Integer) is begin {code} end;"));
    library(TWO, &[objects, &a, &b]).findings(&[])
}

/// The same where `B` takes and releases the plain lock `L`.
fn with_lock(objects: &str, a: &str) -> Vec<String> {
    findings(&format!("L : Plain; {objects}"), a, "L.P; L.V;")
}

const IN_A: [&str; 1] = ["starvation lib.adb:3"];
const IN_B: [&str; 1] = ["starvation lib.adb:4"];

#[test]
fn a_return_leaves_a_lock_of_any_kind_held() {
    for kind in ["Plain", "Counted", "Counted (3)", "Owned"] {
        let leaks = "L.P; if X > 0 then return; end if; L.V;";
        let lock = format!("L : {kind};");
        assert_eq!(findings(&lock, leaks, "L.P; L.V;"), IN_A, "{kind}");
        let fixed = leaks.replace("return;", "L.V; return;");
        assert_eq!(findings(&lock, &fixed, "L.P; L.V;"), NOTHING, "{kind}");
    }
    let reads = "L.R; if X > 0 then return; end if; L.End_R;";
    assert_eq!(findings("L : Shared;", reads, "L.W; L.End_W;"), IN_A);
}

#[test]
fn a_lock_that_no_path_releases_is_left_held_unless_an_operation_is_there_to_release_it() {
    assert_eq!(with_lock("", "L.P;"), IN_A);
    assert_eq!(findings("L : Plain;", "L.P;", "null;"), IN_A);
    assert_eq!(findings("L : Plain;", "L.P;", "L.V;"), NOTHING);
}

#[test]
fn an_exception_leaves_a_lock_held() {
    let check = "Bad : exception; procedure Check (X : Integer) is begin if X < 0 then raise Bad; end if; end;";
    assert_eq!(with_lock(check, "L.P; Check (X); L.V;"), IN_A);
    assert_eq!(with_lock(check, "L.P; Check (1); L.V;"), NOTHING);
    let handled = "L.P; Check (X); L.V; exception when Bad => L.V; raise;";
    assert_eq!(with_lock(check, handled), NOTHING);
    let guarded = "declare G : Guard (M'Access); begin Check (X); end;";
    assert_eq!(
        with_lock(&format!("M : aliased Plain; {check}"), guarded),
        NOTHING
    );
}

#[test]
fn the_end_of_a_file_leaves_a_lock_held() {
    let file = "F : File_Type;";
    assert_eq!(with_lock(file, "L.P; Put_Line (Get_Line (F)); L.V;"), IN_A);
    let tested = "L.P; if not End_Of_File (F) then Put_Line (Get_Line (F)); end if; L.V;";
    assert_eq!(with_lock(file, tested), NOTHING);
    let swallowed = "L.P; Put_Line (F, \"x\"); L.V; exception when others => null;";
    assert_eq!(with_lock(file, swallowed), IN_A);
}

#[test]
fn tests_that_agree_keep_a_lock_balanced() {
    let twice = "if X > 0 then L.P; end if; Put_Line (\"x\"); if X > 0 then L.V; end if;";
    assert_eq!(with_lock("", twice), NOTHING);
    let flag = "declare Held : Boolean := False; begin if X > 0 then L.P; Held := True; end if; if Held then L.V; end if; end;";
    assert_eq!(with_lock("", flag), NOTHING);
    let timed = "select L.P; L.V; or delay 1.0; end select;";
    assert_eq!(with_lock("", timed), NOTHING);
}

#[test]
fn a_lock_that_is_only_tried_is_held_only_on_success() {
    let code = |rest| format!("declare Got : Boolean; begin L.Try (Got); {rest} end;");
    let run = |rest| findings("L : Tried;", &code(rest), "L.P; L.V;");
    assert_eq!(run("if Got then L.V; end if;"), NOTHING);
    assert_eq!(run("if Got and then X > 0 then L.V; end if;"), IN_A);
}

#[test]
fn a_barrier_that_its_closer_waits_at_is_a_signal() {
    let signal = "protected S is procedure Arm; procedure Clear; entry Wait; private Armed : Boolean := False; end; \
        protected body S is procedure Arm is begin Armed := True; end; procedure Clear is begin Armed := False; end; \
        entry Wait when not Armed is begin null; end; end;";
    let a = "S.Arm; if X > 0 then S.Clear; return; end if; S.Wait;";
    assert_eq!(findings(signal, a, "S.Clear;"), NOTHING);
}

#[test]
fn a_buffer_is_no_lock() {
    let a = "S.Put (X); if X > 0 then S.Clear; end if;";
    assert_eq!(findings("S : Slot; Y : Integer;", a, "S.Get (Y);"), NOTHING);
}

#[test]
fn a_lock_is_taken_again_through_a_helper() {
    assert_eq!(with_lock("", "L.P; B (X); L.V;"), IN_B);
    assert_eq!(with_lock("", "L.P; pragma Debug (B (X)); L.V;"), IN_B);
    assert_eq!(
        findings("L : Owned;", "L.P; B (X); L.V;", "L.P; L.V;"),
        NOTHING
    );
    assert_eq!(
        findings("L : Counted (3);", "L.P; B (X); L.V;", "L.P; L.V;"),
        NOTHING
    );
    assert_eq!(
        findings("L : Shared;", "L.R; B (X); L.End_R;", "L.R; L.End_R;"),
        NOTHING
    );
    assert_eq!(
        findings("L : Shared;", "L.R; B (X); L.End_R;", "L.W; L.End_W;"),
        IN_B
    );
}

#[test]
fn a_helper_that_is_told_of_the_lock_does_not_take_it() {
    let helper = "procedure H (Locked : Boolean) is begin if not Locked then L.P; end if; if not Locked then L.V; end if; end;";
    assert_eq!(with_lock(helper, "L.P; H (True); L.V;"), NOTHING);
    assert_eq!(
        with_lock(helper, "L.P; H (False); L.V;"),
        ["starvation lib.adb:2"]
    );
}

#[test]
fn two_locks_are_taken_in_two_orders() {
    let (forth, back) = ("L.P; M.P; M.V; L.V;", "M.P; L.P; L.V; M.V;");
    assert_eq!(
        findings("L, M : Plain;", forth, back),
        ["deadlock lib.adb:3"]
    );
    assert_eq!(findings("L, M : Plain;", forth, forth), NOTHING);
    let [forth, back] = [forth, back].map(|text| format!("G.P; {text} G.V;"));
    assert_eq!(findings("G, L, M : Plain;", &forth, &back), NOTHING);
}

#[test]
fn a_task_waits_under_the_lock_that_its_enabler_needs() {
    let objects = "L : Plain; S : Slot; Y : Integer;";
    let put = "L.P; S.Put (X); L.V;";
    assert_eq!(
        findings(objects, "L.P; S.Get (Y); L.V;", put),
        ["deadlock lib.adb:3"]
    );
    assert_eq!(
        findings(objects, "L.P; S.Get (Y); L.V;", "S.Put (X);"),
        NOTHING
    );
}

#[test]
fn a_rendezvous_waits_under_the_lock_that_its_task_needs() {
    let task = "task T is entry E; end; task body T is begin loop select accept E do L.P; L.V; end; or terminate; end select; end loop; end;";
    assert_eq!(with_lock(task, "L.P; T.E; L.V;"), ["deadlock lib.adb:3"]);
    assert_eq!(with_lock(task, "L.P; L.V; T.E;"), NOTHING);
}

#[test]
fn a_lock_is_reached_through_hooks_that_a_start_up_registers() {
    let hooks = "L : Plain; type Hook is access procedure; Lock, Unlock : Hook; \
        procedure Take is begin L.P; end; procedure Give is begin L.V; end; \
        procedure Install is begin Lock := Take'Access; Unlock := Give'Access; end;";
    let run = |a| findings(hooks, a, "Lock.all; Unlock.all;");
    assert_eq!(
        run("Lock.all; if X > 0 then return; end if; Unlock.all;"),
        IN_A
    );
    assert_eq!(run("Lock.all; Unlock.all;"), NOTHING);
}

#[test]
fn a_lock_is_built_from_a_mutex_and_a_count() {
    let monitor = "M : Plain; type Latch is record Count : Integer := 0; end record; K : Latch; \
        procedure Up (L : in out Latch) is begin M.P; while L.Count /= 0 loop M.V; delay 0.1; M.P; end loop; L.Count := 1; M.V; end; \
        procedure Down (L : in out Latch) is begin M.P; L.Count := 0; M.V; end;";
    let run = |a| findings(monitor, a, "Up (K); Down (K);");
    assert_eq!(run("Up (K); if X > 0 then return; end if; Down (K);"), IN_A);
    assert_eq!(run("Up (K); Down (K);"), NOTHING);
}

fn iterator(lock: &str, more: &str) -> Project {
    let visible = "generic with procedure Action; procedure Each; function Size (X : Integer) return Integer; procedure Show (X : Integer);";
    let each = "procedure Each is begin L.P; Action; L.V; end;";
    let size = "function Size (X : Integer) return Integer is begin L.P; L.V; return X; end;";
    library(
        visible,
        &[
            lock,
            each,
            size,
            &format!("procedure Show (X : Integer) is {more} end;"),
        ],
    )
}

#[test]
fn a_generic_actual_is_assumed_to_call_back() {
    let project = iterator("L : Plain;", "begin null;");
    assert_eq!(project.findings(&[]), IN_A);
    assert_contains(&project.run(&[]).stdout, "A client's Action calls Lib.Size");
    assert_eq!(iterator("L : Owned;", "begin null;").findings(&[]), NOTHING);
}

#[test]
fn a_scanned_actual_that_calls_back_is_shown() {
    let user = "procedure One is begin Put_Line (Size (X)'Image); end; procedure All_Of is new Each (One); begin All_Of;";
    let project = iterator("L : Plain;", user);
    assert_eq!(project.findings(&[]), IN_B);
    assert!(!project.run(&[]).stdout.contains("A client's"));
}

#[test]
fn a_loop_polls_a_flag_that_a_handler_does_not_set() {
    let run = |handler: &str| {
        let a = format!(
            "declare Done, Failed : Boolean := False; F : File_Type; task T; \
            task body T is begin Put_Line (F, \"x\"); Done := True; exception when others => {handler} end; \
            begin while not (Done or Failed) loop Put (\".\"); delay 0.1; end loop; end;"
        );
        findings("", &a, "null;")
    };
    assert_eq!(run("null;"), IN_A);
    assert_eq!(run("Done := True;"), NOTHING);
    assert_eq!(run("Failed := True;"), NOTHING);
}

#[test]
fn letter_case_and_line_ends_change_nothing() {
    let a = "procedure A (X : Integer) is begin l.p; IF x > 0 THEN RETURN; END IF; L.v; end;\r";
    let b = "procedure B (X : Integer) is begin L.P; L.V; end;\r";
    assert_eq!(library(TWO, &["L : PLAIN;\r", a, b]).findings(&[]), IN_A);
}

#[test]
fn a_generic_that_instantiates_itself_ends() {
    let generic = "generic package G is end; package body G is package Inner is new G; end; package Outer is new G;";
    assert_eq!(with_lock(generic, "L.P;"), IN_A);
}

#[test]
fn one_test_of_the_end_of_a_file_is_good_for_one_line() {
    let read = "F : File_Type; procedure Read is begin Put_Line (Get_Line (F)); end;";
    assert_eq!(
        with_lock(
            read,
            "L.P; while not End_Of_File (F) loop Read; end loop; L.V;"
        ),
        NOTHING
    );
    let two = "L.P; while not End_Of_File (F) loop Put_Line (Get_Line (F)); Put_Line (Get_Line (F)); end loop; L.V;";
    assert_eq!(with_lock(read, two), IN_A);
}

#[test]
fn a_lock_is_reached_through_an_interface() {
    let objects = "package I is type Any is synchronized interface; procedure P (L : in out Any) is abstract; procedure V (L : in out Any) is abstract; end; \
        protected type Real is new I.Any with entry P; procedure V; private Busy : Boolean := False; end; \
        protected body Real is entry P when not Busy is begin Busy := True; end; procedure V is begin Busy := False; end; end; \
        L : access I.Any'Class;";
    assert_eq!(
        findings(
            objects,
            "L.P; if X > 0 then return; end if; L.V;",
            "L.P; L.V;"
        ),
        IN_A
    );
    assert_eq!(findings(objects, "L.P; B (X); L.V;", "L.P; L.V;"), IN_B);
    assert_eq!(findings(objects, "L.P; L.V; B (X);", "L.P; L.V;"), NOTHING);
}

#[test]
fn a_lock_is_reached_through_a_function() {
    let objects = "The : access Plain; function L return access Plain is begin if The = null then The := new Plain; end if; return The; end;";
    assert_eq!(findings(objects, "L.P; B (X); L.V;", "L.P; L.V;"), IN_B);
}

#[test]
fn every_format_and_picture_takes_such_a_finding() {
    let project = iterator("L : Plain;", "begin null;");
    for format in crate::support::SCAN_FORMATS {
        let run = project.run(&["--format", format]);
        assert_eq!(run.status, 1, "{run:#?}");
        assert_contains(&run.stdout, "lib.adb");
    }
    assert_eq!(project.run(&["graph", "."]).status, 0);
    assert_eq!(project.run(&["timeouts", "."]).status, 0);
}

#[test]
fn a_wrapper_on_a_cycle_of_calls_still_takes_its_lock() {
    let wrappers = "L : Plain; procedure Take is begin pragma Debug (B (0)); L.P; end; \
        procedure Give is begin L.V; end;";
    let declarations = [
        wrappers,
        "procedure A (X : Integer) is begin Take; Give; end;",
        "procedure B (X : Integer) is begin Take; if X > 0 then return; end if; Give; end;",
    ];
    assert_eq!(library(TWO, &declarations).findings(&[]), IN_B);
}

#[test]
fn a_handler_alone_does_not_make_scanned_code_fail() {
    let objects = "N : Integer := 0; procedure Note is begin N := Integer (Float'Ceiling (Float (N))); Put_Line (\"x\"); end;";
    let retries =
        "for I in 1 .. 2 loop begin L.P; Note; L.V; exception when others => null; end; end loop;";
    assert_eq!(with_lock(objects, retries), NOTHING);
}

#[test]
fn an_operation_on_a_file_is_not_its_namesake_on_a_record() {
    let objects = "type Log is limited record File : File_Type; end record; The : Log; \
        procedure Flush (X : Log) is begin null; end;";
    let flushes = "L.P; Flush (The.File); L.V; exception when others => raise;";
    assert_eq!(with_lock(objects, flushes), IN_A);
    assert_eq!(
        with_lock(objects, &flushes.replace("The.File", "The")),
        NOTHING
    );
}
