//! What only a run shows: a value that the model lacks, a loop that is never left, and how it ends.

use super::{GATE, project_with, verdict};
use crate::support::project::{Project, assert_contains};

const UNCHECKED: &str = "main.adb:4: not understood: A check is taken to pass";
const UNSET: &str = "main.adb:4: not understood: This depends on a variable that has no value";

fn program(declarations: &str, statements: &str) -> Project {
    let context = "with Ada.Calendar, Ada.Command_Line, Ada.Containers, Ada.Strings.Fixed, \
        Ada.Unchecked_Conversion;";
    let declarations = format!("{GATE} type Color is (Red, Green); {declarations}");
    project_with(
        context,
        &declarations,
        &format!("{statements} Gate.Open; Gate.Wait;"),
    )
}

#[test]
fn a_check_of_what_was_not_computed_is_a_gap_of_a_scan_and_of_a_check() {
    let name = "Name : constant String := Color'Image (Green);";
    let checks = [
        ("S : String (1 .. 3);", "S := Name;"),
        (
            "S : String (1 .. 3);",
            r#"S := Ada.Strings.Fixed.Trim (" a ", Ada.Strings.Both);"#,
        ),
        ("C : Character;", "C := Name (9);"),
        ("N : Integer range 1 .. 2;", "N := Name'Length;"),
        (
            "Row : array (1 .. 2) of Integer;",
            "Row (Color'Size + 2) := 1;",
        ),
        ("N : Integer;", "N := 1 / Color'Size;"),
        (
            "type Word is mod 2 ** 64; W : Word := 2 ** 62; N : Integer;",
            "N := Integer (W * 3);",
        ),
        (
            "use type Ada.Containers.Hash_Type; H : Ada.Containers.Hash_Type := 0;",
            "if H - 1 < H then null; end if;",
        ),
        (
            "Month : Ada.Calendar.Month_Number := 12;",
            "Month := Month + 1;",
        ),
        (
            "D : Duration; N : Long_Integer := 2 ** 40;",
            "D := Duration (N);",
        ),
    ];
    for (declarations, statements) in checks {
        let project = program(&format!("{name} {declarations}"), statements);
        for command in [&["--list-gaps"][..], &["check", ".", "--list-gaps"]] {
            assert_contains(&project.run(command).stderr, UNCHECKED);
        }
        assert_eq!(verdict(&project), "incomplete", "{statements}");
    }
}

#[test]
fn a_decision_by_a_variable_without_a_value() {
    let decisions = [
        ("A, B : Integer;", "if A /= B then Gate.Wait; end if;"),
        (
            "S : String (1 .. 2);",
            r#"if S = "ab" then Gate.Wait; end if;"#,
        ),
    ];
    for (declarations, statements) in decisions {
        let project = program(declarations, statements);
        assert_contains(&project.run(&["check", ".", "--list-gaps"]).stderr, UNSET);
        assert_eq!(verdict(&project), "incomplete", "{statements}");
    }
}

#[test]
fn a_value_that_is_only_carried_or_is_an_input_is_no_gap() {
    let harmless = [
        ("Name : constant String := Color'Image (Red);", "null;"),
        ("A, B : Integer;", "A := B;"),
        (
            "N : Integer range 0 .. 99;",
            "N := Ada.Command_Line.Argument_Count;",
        ),
        (
            "Month : Ada.Calendar.Month_Number := 11;",
            "Month := Month + 1;",
        ),
    ];
    for (declarations, statements) in harmless {
        assert_eq!(
            verdict(&program(declarations, statements)),
            "safe",
            "{statements}"
        );
    }
}

#[test]
fn images_of_integers_and_conversions_of_reals_are_computed() {
    let truths = [
        r#"Integer'Image (N) = " 12""#,
        r#"Integer'Image (-N) = "-12""#,
        r#"N'Image = " 12""#,
        "Integer (Half) = 3",
        "Integer (-Half) = -3",
    ];
    for truth in truths {
        for (test, expected) in [("", "hang"), ("not", "safe")] {
            let statements = format!("if {test} ({truth}) then Gate.Wait; end if;");
            let project = program("N : Integer := 12; Half : Float := 2.5;", &statements);
            assert_eq!(verdict(&project), expected, "{statements}");
        }
    }
}

#[test]
fn results_of_two_instances_or_two_types_may_differ() {
    let declarations = "type Code is (On, Off); for Code use (4, 8); type Byte is mod 256; \
        function A is new Ada.Unchecked_Conversion (Color, Byte); \
        function B is new Ada.Unchecked_Conversion (Code, Byte);";
    for test in ["A (Red) /= B (On)", "Color'Image (Red) /= Code'Image (On)"] {
        let project = program(declarations, &format!("if {test} then Gate.Wait; end if;"));
        assert_eq!(verdict(&project), "incomplete", "{test}");
    }
}

#[test]
fn a_check_names_the_exception_that_ends_the_main_program() {
    let project = program("N : Natural := 0;", "N := N - 1; Gate.Wait;");
    let text = project.run(&["check", "."]);
    assert_contains(&text.stdout, "can end with an unhandled Constraint_Error");
    let json = project.run(&["check", ".", "--format", "json"]);
    assert_contains(&json.stdout, r#""exceptions":["Constraint_Error"]"#);
    assert!(
        !program("", "")
            .run(&["check", "."])
            .stdout
            .contains("unhandled")
    );
}

#[test]
fn the_guess_behind_an_undecided_hang_has_a_line() {
    let test = r#"Color'Image (Red) = "RED""#;
    let doubtful = program("", &format!("if {test} then Gate.Wait; end if;"));
    let gap = "main.adb:4: not understood: The value that decides this is not computed";
    assert_contains(&doubtful.run(&["--list-gaps"]).stderr, gap);
    let harmless = program("", &format!("if {test} then Gate.Open; end if;"));
    assert_eq!(verdict(&harmless), "safe");
}

#[test]
fn a_loop_that_is_never_left_is_a_gap_if_it_has_an_exit() {
    let retries = [
        "loop select Gate.Wait; exit; else delay 0.1; end select; end loop;",
        "loop select Gate.Wait; exit; or delay 0.1; end select; end loop;",
    ];
    for retry in retries {
        let stuck = program("", retry);
        let gap = "main.adb:4: not understood: A run may never leave this loop";
        assert_contains(&stuck.run(&["--list-gaps"]).stderr, gap);
        assert_eq!(verdict(&stuck), "incomplete");
        let ending = program("", &format!("Gate.Open; {retry}"));
        assert_eq!(verdict(&ending), "safe");
        assert!(!ending.run(&["check", "."]).stdout.contains("for ever"));
    }
}

#[test]
fn a_check_says_that_a_program_runs_for_ever() {
    let server = "task T is entry Ask; entry Stop; end; task body T is begin \
        loop select accept Ask; or accept Stop; exit; end select; end loop; end;";
    let endless = program(server, "loop T.Ask; end loop;");
    assert_contains(&endless.run(&["check", "."]).stdout, "can run for ever");
    let json = endless.run(&["check", ".", "--format", "json"]).json();
    assert_eq!(
        (&json["verdict"], &json["endless"]),
        (&"safe".into(), &true.into())
    );
}
