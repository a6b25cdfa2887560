//! Which C files are read, and how.

use super::{assert_verdict, example_text, program};
use crate::support::project::Project;

const ERLANG: &str = "-module(m).\n-export([main/0]).\nmain() -> ok.\n";
const LITMUS: &str = "C one\n{}\nP0(int *x) { *x = 1; }\nexists (x=1)\n";

fn mixed() -> Project {
    let cycle = example_text("mutex-order.c");
    Project::new(&[
        ("m.erl", ERLANG),
        ("c_src/nif.c", &cycle),
        ("one.litmus", LITMUS),
    ])
}

fn checked_files(project: &Project, arguments: &[&str]) -> Vec<String> {
    let run = project.run(&[&["check", "--format=json"], arguments].concat());
    let file = |line| {
        let report: serde_json::Value = serde_json::from_str(line).unwrap();
        report["file"].as_str().unwrap().to_owned()
    };
    run.stdout.lines().map(file).collect()
}

#[test]
fn a_scan_reads_c_only_when_it_is_named_or_asked_for() {
    let project = mixed();
    assert_eq!(project.findings(&["."]), [""; 0]);
    for arguments in [&["c_src/nif.c"][..], &[".", "--include-c"]] {
        assert_eq!(project.findings(arguments), ["deadlock c_src/nif.c:14"]);
    }
}

#[test]
fn check_takes_the_c_files_of_a_folder_that_has_no_other_language() {
    let project = mixed();
    assert_eq!(checked_files(&project, &["."]), ["m.erl", "one.litmus"]);
    assert_eq!(checked_files(&project, &["c_src"]), ["c_src/nif.c"]);
    assert_eq!(
        checked_files(&project, &[".", "--include-c"]),
        ["m.erl", "c_src/nif.c", "one.litmus"]
    );
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_no_line() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let source =
        "#include <assert.h>\n#define TWO \\\n  2\nint main(void)\n{\n\tassert(TWO == 3);\n}\n";
    let project = Project::new(&[
        ("main.c", &windows(source)),
        ("one.litmus", &windows(LITMUS)),
    ]);
    assert_eq!(
        project.findings(&["check", "main.c"]),
        ["assertion main.c:6"]
    );
    let report = project
        .run(&["check", "one.litmus", "--format=json"])
        .json();
    assert_eq!(report["observation"], "Always");
}

#[test]
fn macros_headers_and_the_entry_come_from_the_command_line() {
    let project = program(
        "#include <limit.h>\nint main(void) { assert(N < LIMIT); }\nvoid other(void) { abort(); }",
    );
    project.write("include/limit.h", "#define LIMIT 3\n");
    assert_verdict(&project, &["-Iinclude", "-DN=2"], "safe");
    assert_verdict(&project, &["-Iinclude", "-DN=3"], "assertion");
    assert_verdict(&project, &["-Iinclude", "-DN=3", "-DNDEBUG"], "safe");
    assert_verdict(&project, &["--entry", "other"], "assertion");
}
