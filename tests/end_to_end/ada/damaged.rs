//! Files as people save them, and files that are no legal Ada.

use std::fs;

use super::{GATE, main_with};
use crate::support::corpus::{Case, assert_all, cases};
use crate::support::project::Project;
use crate::support::random::share_of;

#[test]
fn line_ends_marks_tabs_and_letter_case_change_nothing() {
    let case = Case::named("ada/gas-station");
    let source = fs::read_to_string(&case.sources()[0]).unwrap();
    let waits = |bytes: &[u8]| {
        let project = Project::new(&[]);
        project.write("src/main.adb", bytes);
        project.results(&[]).pop().map(|result| result.waits)
    };
    let expected = Some(case.expected.sites);
    for variant in [
        source.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{source}").into_bytes(),
        source.replace("   ", "\t").into_bytes(),
        source.to_uppercase().into_bytes(),
        source.replacen("Customers", "CUSTOMERS", 1).into_bytes(),
        [source.trim_end().as_bytes(), b" -- caf\xe9"].concat(),
    ] {
        assert_eq!(waits(&variant), expected);
    }
}

#[test]
fn forms_that_the_grammar_lacks_are_read() {
    let server = "task T is entry E; end; task body T is begin \
        select pragma List (On); accept E; or terminate; end select; end;";
    let statements =
        r#"case 1 is when 1 ! 2 => Put ("--!"); Gate.Wait; when others => null; end case;"#;
    let source = main_with(&format!("{GATE} {server}"), statements);
    let project = Project::new(&[("main.adb", &format!("with Text_IO; use Text_IO; {source}"))]);
    assert_eq!(project.findings(&[]), ["starvation main.adb:4"]);
}

#[test]
fn illegal_code_hides_no_finding_in_another_file() {
    let nested = format!(
        "X : Integer := {}1{};",
        "abs (".repeat(20_000),
        ")".repeat(20_000)
    );
    let chained = format!("X : Integer := 1{};", " + Y".repeat(50_000));
    let declarations = [
        "type A is new B; type B is new A; X : A;",
        "type R is record Next : R; end record; X : R;",
        "type V is array (1 .. 2) of V; X : V;",
        "N : constant := N + 1; X : String (1 .. N);",
        "package P renames P; use P; procedure Q renames Q; X : Integer := Q;",
        "generic package G is package I is new G; package J is new G; end; package K is new G;",
        "package P is task type T; type R is record A : T; B : R; end record; X : R; end; \
         package body P is task body T is begin null; end; end;",
        "type A; type A is access A (1); X : A := new A; Y : A (1) := X;",
        "package Q is X : Integer renames Q.X; type A is access all Integer; P : A := X'Access; end;",
        "task body Lost is begin accept E; end;",
        &nested,
        &chained,
    ];
    for declaration in declarations {
        let project = Project::new(&[("main.adb", &main_with(GATE, "Gate.Wait;"))]);
        let other = main_with(&format!("{GATE} {declaration}"), "Gate.Open;");
        project.write("other.adb", other.replace("Main", "Other"));
        project.write("binary.ads", [0, 159, 146, 150, 255]);
        project.write("empty.adb", "");
        assert_eq!(
            project.findings(&[]),
            ["starvation main.adb:4"],
            "{declaration:.80}"
        );
    }
}

#[test]
fn a_program_with_any_line_missing_ends_without_a_crash() {
    let mut defects = cases();
    defects.retain(|case| case.is_ada() && case.expected.rule.is_some());
    assert_all(&share_of(defects), |case| {
        let file = case.sources().remove(0);
        let source = fs::read_to_string(&file).unwrap();
        let lines: Vec<&str> = source.lines().collect();
        for missing in (0..lines.len()).step_by(7) {
            let (project, text) = (
                case.project(),
                [&lines[..missing], &lines[missing + 1..]].concat(),
            );
            project.write(file.strip_prefix(&case.folder).unwrap(), text.join("\n"));
            let run = project.run(&["--max-states", "50"]);
            if run.status > 1 {
                return Err(format!("without line {}: {}", missing + 1, run.stderr));
            }
        }
        Ok(())
    });
}
