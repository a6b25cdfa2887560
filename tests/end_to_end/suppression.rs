//! Comments that accept a finding.

use std::fs;
use std::sync::atomic::AtomicBool;

use deadlock_analyzer::{Buffers, Settings, Workspace};

use crate::programs::{NOTHING, cache, cache_project, self_calling_cache, shop};
use crate::support::project::{Project, assert_contains};
use crate::support::sarif::{items, place};

const IGNORE: &str = "% deadlock-scan:ignore self-call -- known";

/// Puts a line above the one at `file:line`.
fn insert_above(project: &Project, place: &str, line: &str) {
    let (file, number) = place.split_once(':').unwrap();
    let text = fs::read_to_string(project.path().join(file)).unwrap();
    let mut lines: Vec<_> = text.lines().collect();
    lines.insert(number.parse::<usize>().unwrap() - 1, line);
    project.write(file, lines.join("\n") + "\n");
}

/// Code for the cache, with whether its finding is suppressed.
fn placements() -> Vec<(String, bool)> {
    vec![
        (format!("count() {IGNORE}\n"), true),
        (format!("%{IGNORE}\n count()"), true),
        (format!("{IGNORE},\n % and more\n count()"), true),
        (format!("_ = \"a\nb\", count() {IGNORE}\n"), true),
        (format!("_ = $\", count() {IGNORE}\n"), true),
        (format!("ok, {IGNORE}\n count()"), false),
        (format!("{IGNORE}\n ok,\n count()"), false),
        (format!("count(), \"{IGNORE}\""), false),
        (format!("_ = \"\n{IGNORE}\n\", count()"), false),
    ]
}

#[test]
fn a_comment_covers_one_line_and_a_string_none() {
    for (code, is_suppressed) in placements() {
        let project = cache_project("", &code);
        let run = project.run(&[]);
        assert_eq!(run.status == 0, is_suppressed, "{code}");
        assert_eq!(run.stderr.contains(" 1 suppressed."), is_suppressed);
        assert_eq!(project.run(&[]), run, "the cache changes nothing");
        let windows = cache("", &code).replace('\n', "\r\n");
        project.write("src/cache.erl", format!("\u{feff}{windows}"));
        assert_eq!(project.run(&[]).stderr, run.stderr, "{code}");
    }
}

#[test]
fn a_summary_suppresses_as_its_source_does() {
    for (code, is_suppressed) in placements() {
        let project = cache_project("", &code);
        let direct = project.run(&["summarize", "src", "-o", "summary"]);
        fs::remove_dir_all(project.path().join("src")).unwrap();
        let run = project.run(&["--with", "summary"]);
        assert_eq!(run.status == 0, is_suppressed, "{code}");
        assert_eq!(run.stderr, direct.stderr, "{code}");
    }
}

#[test]
fn any_wait_of_a_cycle_will_do() {
    for place in ["src/orders.erl:14", "src/billing.erl:8"] {
        let project = shop();
        assert_eq!(project.run(&[]).status, 1);
        let comment = "% deadlock-scan:ignore deadlock, timeout-deadlock -- rare";
        insert_above(&project, place, comment);
        assert_eq!(project.findings(&[]), NOTHING);
        assert_eq!(project.run(&["--fail-on", "note"]).status, 0);
    }
}

#[test]
fn ada_and_c_have_their_own_comments() {
    let ada = "procedure Main is\n task T is entry E; end T;\n task body T is begin\n accept E;\n end T;\nbegin null; end Main;\n";
    let c = "#include <pthread.h>\npthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;\nint main(void) { pthread_mutex_lock(&m);\n pthread_mutex_lock(&m);\n}\n";
    for (file, text, open, close) in [
        ("main.adb", ada, "--", ""),
        ("main.c", c, "//", ""),
        ("main.c", c, "/*", "*/"),
    ] {
        let project = Project::new(&[(file, text)]);
        let found = project.results(&[file]).remove(0);
        let comment = format!(
            "{open} deadlock-scan:ignore {} -- a demo {close}",
            found.rule
        );
        insert_above(&project, &found.place, &comment);
        let run = project.run(&[file, "--fail-on", "note"]);
        assert_eq!(run.status, 0, "{run:#?}");
        assert_contains(&run.stderr, " 1 suppressed.");
    }
}

#[test]
fn a_faulty_comment_is_reported_with_its_line() {
    for (words, complaint, status) in [
        ("ignore deadlock -- x", "is self-call, not deadlock", 1),
        ("ignore selfcall -- x", "`selfcall` is none of the rules", 1),
        ("ignore -- x", "it names no rule", 1),
        ("disable self-call -- x", "`ignore` must follow", 1),
        ("ignore self-call", "without a reason", 0),
        ("ignore self-call --", "without a reason", 0),
    ] {
        let project = cache_project("", &format!("% deadlock-scan:{words}\n count()"));
        let run = project.run(&[]);
        assert_eq!(run.status, status, "{words}");
        assert_contains(&run.stderr, "warning: src/cache.erl:8: ");
        assert_contains(&run.stderr, complaint);
    }
}

#[test]
fn an_unused_comment_is_a_note_in_a_file_without_findings() {
    let project = Project::new(&[("a.erl", &format!("-module(a).\n{IGNORE}"))]);
    let run = project.run_sarif(&[]);
    assert_eq!(run.status, 0);
    assert_contains(&run.stderr, "warning: a.erl:2: Unused suppression");
    let log = run.json();
    let notes = items(&log["runs"][0]["invocations"][0]["toolExecutionNotifications"]);
    let places = Vec::from_iter(notes.map(|note| place(&note["locations"][0])));
    assert_eq!(places, ["a.erl:2"]);
    assert_eq!(project.run(&["--fail-on", "note"]).status, 1);
}

#[test]
fn suppressing_one_finding_keeps_the_fingerprint_of_its_twin() {
    let twins = "case rand:uniform(2) of\n 1 -> count();\n 2 -> count()\n end";
    let project = cache_project("", twins);
    let results = || project.run_sarif(&[]).json()["runs"][0]["results"].take();
    let second = results()[1]["partialFingerprints"].take();
    assert!(second.is_object());
    insert_above(&project, "src/cache.erl:9", IGNORE);
    assert_eq!(results()[0]["partialFingerprints"], second);
}

#[test]
fn a_workspace_reads_the_comments_of_its_buffers() {
    let project = self_calling_cache();
    let (file, stop) = (project.path().join("src/cache.erl"), AtomicBool::new(false));
    let workspace = Workspace::new(vec![project.path().into()], Settings::default());
    let text = cache("", &format!("count() {IGNORE}\n"));
    let buffers = Buffers::from([(file.clone(), text.into())]);
    let scan = workspace.scan(&buffers, &stop).unwrap().unwrap();
    assert!(scan.findings.is_empty());
    assert_eq!(scan.suppressed[0].reason, "known");
}
