//! Exit statuses, streams and the options of a scan.

use crate::programs::{cache_project, self_calling_cache, shop};
use crate::support::corpus::Case;
use crate::support::project::{Project, assert_contains};

#[test]
fn a_clean_scan_prints_only_its_summary() {
    let run = cache_project("", "ok").run(&["--no-cache"]);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert_contains(&run.stderr, "0 errors, 0 warnings, 0 undecided in 1 file.");
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
}

#[test]
fn fail_on_sets_the_level_that_fails() {
    let statuses = |project: Project| {
        ["never", "error", "warning", "note"].map(|level| project.run(&["--fail-on", level]).status)
    };
    assert_eq!(statuses(self_calling_cache()), [0, 1, 1, 1]);
    assert_eq!(statuses(shop()), [0, 0, 1, 1]);
}

#[test]
fn an_exhausted_search_is_a_note_that_names_the_option() {
    let run = shop().run(&["--max-states", "1"]);
    assert_eq!(run.status, 0);
    assert_contains(&run.stdout, "note[timeout-deadlock]");
    assert_contains(&run.stdout, "--max-states");
    assert_eq!(
        shop()
            .run(&["--max-states", "1", "--fail-on", "note"])
            .status,
        1
    );
}

#[test]
fn a_defect_that_needs_two_clients_is_not_found_with_one() {
    let project = Case::named("erlang-reports/two-slots-taken-one-at-a-time").project();
    assert_eq!(project.run(&[]).status, 1);
    let run = project.run(&["--clients", "1", "--calls", "1", "--list-dismissed"]);
    assert_eq!(run.status, 0);
    assert_contains(&run.stderr, ": not found within bounds: ");
}

#[test]
fn stats_count_the_work() {
    let stderr = shop().run(&["--stats"]).stderr;
    assert_contains(&stderr, "files: 2\n");
    assert!(!stderr.contains("states: 0\n"), "{stderr}");
}

#[test]
fn an_output_file_gets_what_standard_output_would() {
    let project = shop();
    let run = project.run(&["-o", "report.txt"]);
    assert_eq!((run.status, &*run.stdout), (1, ""));
    let written = std::fs::read_to_string(project.path().join("report.txt")).unwrap();
    assert_eq!(written, project.run(&[]).stdout);
    project
        .run(&["-o", "gone/report.txt"])
        .assert_refused("cannot write gone/report.txt");
}

#[test]
fn a_pipe_gets_no_colour_and_no_progress_bar() {
    let run = shop().run(&[]);
    assert_eq!(run.status, 1);
    assert!(!(run.stdout + &run.stderr).contains(['\x1b', '\r']));
}

#[test]
fn a_closed_pipe_does_not_change_the_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = shop();
    let mut command = project.command(&[]);
    command.stdout(writer.try_clone().unwrap()).stderr(writer);
    assert_eq!(command.status().unwrap().code(), Some(1));
}

#[test]
fn bad_arguments_are_named() {
    let project = shop();
    for [option, value] in [
        ["--format", "xml"],
        ["--jobs", "0"],
        ["--otp-release", "24"],
    ] {
        project.run(&[option, value]).assert_refused(option);
    }
}
