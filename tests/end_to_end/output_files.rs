//! No run loses a file: outputs spare the inputs, are written whole, and keep what was not scanned.

use std::fs;

use crate::programs::{NOTHING, cache, self_calling_cache, server};
use crate::support::project::Project;

const C_PROGRAM: &str = "int main(void) { return 0; }\n";

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path().join(file)).unwrap()
}

#[track_caller]
fn assert_spares(project: &Project, arguments: &[&str], file: &str) {
    let before = fs::read(project.path().join(file)).unwrap();
    let run = project.run(&[arguments, &[file]].concat());
    run.assert_refused(&format!("refusing to overwrite {file}"));
    assert_eq!(fs::read(project.path().join(file)).unwrap(), before);
}

#[test]
fn no_command_writes_over_source_code() {
    let project = self_calling_cache();
    let others = [
        "include/a.hrl",
        "main.c",
        "other.c",
        "p.adb",
        "rebar.config",
    ];
    (others.iter()).for_each(|file| project.write(file, C_PROGRAM));
    let commands: [&[&str]; 7] = [
        &["src", "-o"],
        &["src", "--write-baseline"],
        &["check", "src", "-o"],
        &["graph", "src", "-o"],
        &["timeouts", "src", "-o"],
        &["summarize", "src", "-o"],
        &["translate", "main.c", "-o"],
    ];
    for command in commands {
        for file in others.iter().chain(&["src/cache.erl"]) {
            assert_spares(&project, command, file);
        }
    }
}

#[test]
fn no_output_takes_the_place_of_a_file_that_the_run_uses() {
    let project = self_calling_cache();
    project.run(&["summarize", "src", "-o", "all", "--write-baseline", "known"]);
    project.write("options", "version = 1\n");
    assert_spares(&project, &["--baseline", "src/../known", "-o"], "known");
    assert_spares(&project, &["--write-baseline", "known", "-o"], "known");
    assert_spares(&project, &["--with", "all", "-o"], "all");
    assert_spares(&project, &["--config", "options", "-o"], "options");
}

#[test]
fn an_earlier_output_is_replaced() {
    let project = Project::new(&[("main.c", C_PROGRAM)]);
    for bound in ["1", "3"] {
        let run = project.run(&["translate", "main.c", "--view-bound", bound, "-o", "out.c"]);
        assert_eq!(run.status, 0, "{run:#?}");
        assert!(read(&project, "out.c").contains(&format!("__RA_SWITCHES {bound}")));
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_kept() {
    let project = self_calling_cache();
    for (target, link) in [("src/cache.erl", "to-source"), ("report", "to-report")] {
        std::os::unix::fs::symlink(target, project.path().join(link)).unwrap();
    }
    assert_spares(&project, &["-o"], "to-source");
    let printed = project.run(&[]).stdout;
    project.run(&["-o", "to-report"]);
    assert_eq!(read(&project, "report"), printed);
    assert_eq!(project.run(&["-o", "/dev/stdout"]).stdout, printed);
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file() {
    let project = self_calling_cache();
    for arguments in ["--write-baseline out", "summarize src -o out", "-o out"] {
        let old = r#"{"version": 1, "findings": []}"#;
        project.write("out", old);
        let line = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments} --no-cache");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_deadlock-scan")]);
        let output = shell.current_dir(project.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        assert_eq!(read(&project, "out"), old);
        assert_eq!(fs::read_dir(project.path()).unwrap().count(), 2);
    }
}

fn project_with_two_known_findings() -> Project {
    let project = self_calling_cache();
    project.write("src/echo.erl", server("echo", "ask()"));
    project.write("src/plain.erl", "-module(plain).\n");
    project.run(&["--write-baseline", "known.json"]);
    assert_eq!(read(&project, "known.json").matches("self-call").count(), 2);
    project
}

#[test]
fn a_scan_of_one_file_keeps_the_entries_of_the_others() {
    let project = project_with_two_known_findings();
    let whole = read(&project, "known.json");
    for file in ["src/plain.erl", "src/cache.erl"] {
        let run = project.run(&[file, "--baseline", "known.json"]);
        assert!(!run.stderr.contains("does not find"), "{run:#?}");
        project.run(&[file, "--write-baseline", "known.json"]);
        assert_eq!(read(&project, "known.json"), whole);
    }
    project.write("src/cache.erl", cache("", "ok"));
    project.run(&["src/cache.erl", "--write-baseline", "known.json"]);
    assert!(!read(&project, "known.json").contains("cache.erl"));
    assert_eq!(project.findings(&["--baseline", "known.json"]), NOTHING);
}

#[test]
fn the_entries_of_a_deleted_file_go_and_those_of_an_unreadable_one_stay() {
    let project = project_with_two_known_findings();
    fs::remove_file(project.path().join("src/cache.erl")).unwrap();
    project.write("src/echo.erl", "\0");
    project.run(&["--write-baseline", "known.json"]);
    let written = read(&project, "known.json");
    assert!(written.contains("echo.erl") && !written.contains("cache.erl"));
}

#[test]
fn only_a_scan_of_everything_replaces_a_damaged_baseline() {
    let project = project_with_two_known_findings();
    let whole = read(&project, "known.json");
    project.write("known.json", &whole[..100]);
    let run = project.run(&["src/plain.erl", "--write-baseline", "known.json"]);
    run.assert_refused("not a usable baseline");
    project.run(&["--write-baseline", "known.json"]);
    assert_eq!(read(&project, "known.json"), whole);
}
