//! Which files are read, and which programs they make.

use super::{GATE, main_with};
use crate::programs::{CACHE_SELF_CALL, NOTHING, self_calling_cache};
use crate::support::project::{Project, assert_contains};

fn hanging(name: &str) -> String {
    main_with(GATE, "Gate.Wait;").replace("Main", name)
}

#[test]
fn units_are_found_by_their_names_several_to_a_file() {
    let units = format!(
        "package Sync is procedure Block; end;\n\
         package body Sync is {GATE} procedure Block is begin Gate.Wait; end; end;\n\
         with SYNC; procedure Start is begin sync.BLOCK; end;\n"
    );
    let project = Project::new(&[("all.ada", &units)]);
    assert_eq!(project.findings(&[]), ["starvation all.ada:3"]);
}

#[test]
fn a_dot_a_file_is_read_only_when_named() {
    let project = Project::new(&[("main.a", &hanging("Main"))]);
    project.run(&[]).assert_refused("no Ada source");
    assert_eq!(project.findings(&["main.a"]), ["starvation main.a:4"]);
}

fn with_project(attributes: &str) -> Project {
    Project::new(&[
        (
            "app.gpr",
            &format!("project App is\n{attributes}\nend App;"),
        ),
        ("src/deep/first.adb", &hanging("First")),
        ("src/second.adb", &hanging("Second")),
        ("old/third.adb", &hanging("Third")),
    ])
}

#[test]
fn source_dirs_choose_the_files() {
    let (first, second) = (
        "starvation src/deep/first.adb:4",
        "starvation src/second.adb:4",
    );
    let recursive = with_project(r#"Root := "src"; for Source_Dirs use (Root & "/**");"#);
    assert_eq!(recursive.findings(&[]), [first, second]);
    assert_eq!(recursive.findings(&["app.gpr"]), [first, second]);
    let flat = with_project(r#"FOR SOURCE_DIRS USE ("src"); -- "old""#);
    assert_eq!(flat.findings(&[]), [second]);
    assert_eq!(flat.findings(&["old"]), ["starvation old/third.adb:4"]);
}

#[test]
fn source_dirs_from_the_environment_rule_nothing_out() {
    let project = with_project(r#"for Source_Dirs use (external ("WHERE"));"#);
    assert_eq!(project.findings(&[]).len(), 3);
}

#[test]
fn main_chooses_the_programs_and_entry_one_of_them() {
    let entries = |project: &Project, arguments: &[&str]| {
        let run = project.run(&[&["check", ".", "--format", "json"], arguments].concat());
        let entry =
            |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["entry"].to_string();
        run.stdout.lines().map(entry).collect::<Vec<_>>()
    };
    let listed = with_project(r#"for Source_Dirs use ("**"); for Main use ("third.adb");"#);
    assert_eq!(entries(&listed, &[]), [r#""Third""#]);
    let all = with_project(r#"for Source_Dirs use ("**");"#);
    assert_eq!(entries(&all, &[]).len(), 3);
    assert_eq!(entries(&all, &["--entry", "second"]), [r#""Second""#]);
    all.run(&["check", ".", "--entry", "Fourth"])
        .assert_refused("not a main subprogram");
}

#[test]
fn of_two_units_with_one_name_the_nearer_is_used() {
    let main = main_with("", "Sync.Block;");
    let sync = |statement| {
        format!(
            "package Sync is procedure Block; end;\n\
             package body Sync is {GATE} procedure Block is begin {statement} Gate.Wait; end; end;"
        )
    };
    let project = Project::new(&[
        ("a/main.adb", &format!("with Sync; {main}")),
        ("a/sync.ada", &sync("Gate.Open;")),
        ("b/main.adb", &format!("with Sync; {main}")),
        ("b/sync.ada", &sync("")),
    ]);
    assert_eq!(project.findings(&[]), ["starvation b/main.adb:4"]);
}

#[test]
fn a_client_that_another_call_can_free_is_no_finding() {
    let library = |visible| {
        let source = format!(
            "package Door is procedure Pass; {visible} end;\n\
             package body Door is {GATE} procedure Unlock is begin Gate.Open; end;\n\
             procedure Pass is begin Gate.Wait; end; end;"
        );
        Project::new(&[("door.ada", &source)])
    };
    assert_eq!(library("procedure Unlock;").findings(&[]), NOTHING);
    assert_eq!(library("").findings(&[]), ["starvation door.ada:3"]);
    library("")
        .run(&["check", "."])
        .assert_refused("no main subprogram");
}

#[test]
fn ada_and_erlang_are_scanned_together() {
    let project = self_calling_cache();
    project.write("main.adb", hanging("Main"));
    assert_eq!(
        project.findings(&[]),
        ["starvation main.adb:4", CACHE_SELF_CALL[0]]
    );
    assert_contains(&project.run(&[]).stderr, "in 2 files");
}
