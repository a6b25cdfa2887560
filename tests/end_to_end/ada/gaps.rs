//! What is not modelled is counted at its line, and never passes for clean.

use super::{GATE, project_with, verdict};
use crate::support::project::assert_contains;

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
