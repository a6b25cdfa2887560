//! Library objects are finalized in reverse order, after the library tasks have ended.

use super::{GATE, main_with, verdict};
use crate::support::project::{Project, assert_contains};

fn program(objects: &str, bodies: &str, statements: &str) -> Project {
    let (gate, gate_body) = GATE.split_at(GATE.find("protected body").unwrap());
    let source = format!(
        "with Ada.Finalization; use Ada.Finalization;
        package Parts is
           {gate}
           type Waiter is new Controlled with null record;
           overriding procedure Finalize (Self : in out Waiter);
           type Opener is new Controlled with null record;
           overriding procedure Finalize (Self : in out Opener);
        end Parts;
        package body Parts is
           {gate_body}
           overriding procedure Finalize (Self : in out Waiter) is begin Gate.Wait; end;
           overriding procedure Finalize (Self : in out Opener) is begin Gate.Open; end;
           {objects} {bodies}
        end Parts;
        with Parts; use Parts; {}",
        main_with("", statements)
    );
    Project::new(&[("main.ada", &source)])
}

#[test]
fn a_wait_in_the_finalization_is_a_finding() {
    for statements in ["null;", "raise Program_Error;"] {
        let project = program("W : Waiter;", "", statements);
        assert_eq!((project.run(&[]).status, &*verdict(&project)), (1, "hang"));
    }
    assert_eq!(verdict(&program("W : Waiter;", "", "Gate.Open;")), "safe");
}

#[test]
fn the_last_object_goes_first() {
    let verdict_of = |objects| verdict(&program(objects, "", "null;"));
    assert_eq!(verdict_of("W : Waiter; O : Opener;"), "safe");
    assert_eq!(verdict_of("O : Opener; W : Waiter;"), "hang");
}

#[test]
fn it_comes_too_late_for_a_library_task() {
    let task = "task T; task body T is begin Gate.Wait; end;";
    assert_eq!(verdict(&program("O : Opener;", task, "null;")), "hang");
}

#[test]
fn an_allocated_object_that_may_wait_is_a_gap() {
    let project = program("W : access Waiter := new Waiter;", "", "null;");
    assert_eq!(verdict(&project), "incomplete");
    let gap = "main.ada:13: not understood: Its finalization synchronizes";
    assert_contains(&project.run(&["--list-gaps"]).stderr, gap);
}

#[test]
fn a_failed_elaboration_finalizes_only_what_came_before() {
    let failure = "function Fail return Integer is begin raise Program_Error; return 0; end; N : Integer := Fail;";
    let verdict_of = |objects: String| verdict(&program(&objects, "", "Gate.Open;"));
    assert_eq!(
        verdict_of(format!("W : Waiter; {failure} O : Opener;")),
        "hang"
    );
    assert_eq!(verdict_of(format!("{failure} W : Waiter;")), "safe");
}
