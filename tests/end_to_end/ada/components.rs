//! Each part of a large program is searched with work of its own.

use super::{main_with, project_with};
use crate::programs::NOTHING;
use crate::support::project::Project;

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn deadlocked_body(number: usize) -> String {
    format!(
        "package body P{number} is task A is entry E; end; task B is entry E; end;
        task body A is begin B.E; accept E; end; task body B is begin A.E; accept E; end; end;\n"
    )
}

#[test]
fn a_hundred_deadlocked_packages_give_a_hundred_findings() {
    let withs = each(100, |number| format!("with P{number};"));
    let project = project_with(&withs, "", "null;");
    for index in 0..100 {
        let declaration = format!("package P{index} is pragma Elaborate_Body; end;");
        project.write(
            format!("p{index}.ada"),
            declaration + &deadlocked_body(index),
        );
    }
    assert_eq!(project.findings(&[]).len(), 100);
}

#[test]
fn a_ring_of_a_hundred_tasks_is_found() {
    let tasks = each(100, |number| format!("task T{number} is entry E; end;"));
    let bodies = each(100, |number| {
        format!(
            "task body T{number} is begin T{}.E; accept E; end;",
            (number + 1) % 100
        )
    });
    let project = project_with("", &(tasks + &bodies), "null;");
    assert_eq!(project.findings(&[]), ["deadlock main.adb:2"]);
}

const SELF_CALL: &str = "task T is entry E; end; task body T is begin T.E; accept E; end;";

#[test]
fn a_long_elaboration_hides_nothing() {
    let project = project_with("with Table;", SELF_CALL, "null;");
    project.write(
        "table.ada",
        "package Table is Sum : Integer := 0; end; package body Table is begin \
        for I in 1 .. 9_000_000 loop Sum := (Sum + I) mod 1000; end loop; end;",
    );
    assert_eq!(project.findings(&[]), ["self-call main.adb:2"]);
}

#[test]
fn a_large_unit_is_left_out_of_a_search_and_is_a_gap() {
    let project = project_with("with Big;", SELF_CALL, "Big.Run;");
    let constants = each(9000, |number| {
        format!("Number_{number} : constant := {number};\n")
    });
    let body = "package body Big is procedure Run is begin null; end; end;";
    project.write(
        "big.ada",
        format!("package Big is procedure Run; {constants} end; {body}"),
    );
    assert_eq!(project.findings(&[]), ["self-call main.adb:2"]);
    assert!(
        project
            .run(&["--list-gaps"])
            .stderr
            .contains("into a large unit")
    );
}

#[test]
fn a_library_is_searched_though_its_program_never_calls_it() {
    let body = format!("package body Lib is procedure Run is\n{SELF_CALL} begin null; end; end;");
    let project = Project::new(&[
        ("lib.ads", "package Lib is procedure Run; end;"),
        ("lib.adb", &body),
        ("main.adb", &format!("with Lib; {}", main_with("", "null;"))),
    ]);
    assert_eq!(project.findings(&[]), ["self-call lib.adb:2"]);
}

fn pool(stop: &str) -> Vec<String> {
    let declaration =
        "with Ada.Finalization; package Pools is type Pool (N : Positive) is limited private;
        procedure Start (P : in out Pool);
        private
        protected type Stops is entry Take; procedure Add; private Count : Natural := 0; end;
        task type Worker is entry Start (S : access Stops); end;
        type Workers is array (Positive range <>) of Worker;
        type Pool (N : Positive) is new Ada.Finalization.Limited_Controlled with record
           Orders : aliased Stops; Staff : Workers (1 .. N); end record;
        overriding procedure Finalize (P : in out Pool); end;";
    let body = format!(
        "package body Pools is protected body Stops is
        entry Take when Count > 0 is begin Count := Count - 1; end; procedure Add is begin Count := Count + 1; end; end;
        task body Worker is Own : access Stops; begin select accept Start (S : access Stops) do Own := S; end; or terminate; end select;
        Own.Take; end;
        procedure Start (P : in out Pool) is begin for W of P.Staff loop W.Start (P.Orders'Unchecked_Access); end loop; end;
        procedure Finalize (P : in out Pool) is begin for W of P.Staff loop {stop} end loop; end; end;"
    );
    Project::new(&[("pools.ads", declaration), ("pools.adb", &body)]).findings(&[])
}

#[test]
fn a_finalization_that_can_miss_a_task_is_found() {
    let racy = "if not W'Terminated then P.Orders.Add; end if;";
    assert_eq!(pool(racy), ["starvation pools.adb:4"]);
    assert_eq!(pool("P.Orders.Add;"), NOTHING);
}

#[test]
fn a_wait_that_its_program_ends_is_no_fault_of_a_library() {
    let body = "with Flags; package body Lib is task body T is begin while not Flags.Go loop delay 0.1; end loop; end; end;";
    for (declaration, statements) in [
        ("private task T;", "Flags.Go := True;"),
        ("task T;", "abort Lib.T;"),
    ] {
        let project = project_with("with Lib, Flags;", "", statements);
        project.write(
            "flags.ads",
            "package Flags is Go : Boolean := False with Atomic; end;",
        );
        project.write("lib.ads", format!("package Lib is {declaration} end;"));
        project.write("lib.adb", body);
        assert_eq!(project.findings(&[]), NOTHING, "{statements}");
    }
}

#[test]
fn an_operation_of_a_container_is_no_wait() {
    let declarations = "package M is new Ada.Containers.Ordered_Maps (Integer, Integer); X : M.Map; \
        task T; task body T is begin for I in 1 .. 50 loop X.Insert (I, I); end loop; end;";
    let project = project_with(
        "with Ada.Containers.Ordered_Maps;",
        declarations,
        "X.Insert (0, 0);",
    );
    let results = project.findings(&["--max-states", "5"]);
    assert!(
        results.iter().all(|text| text.ends_with("main.adb:5")),
        "{results:?}"
    );
}
