//! Writing summaries, and scanning with them.

use std::fs;
use std::path::Path;

use super::{row, server, three_servers};
use crate::support::project::{Project, assert_contains};

const CYCLE: [&str; 1] = ["deadlock a/left.erl:9"];

#[track_caller]
fn summarize(project: &Project, arguments: &[&str], output: &str) -> Vec<u8> {
    let run = project.run(
        &[
            &["summarize", "--fail-on", "never", "-o", output],
            arguments,
        ]
        .concat(),
    );
    assert_eq!(run.status, 0, "{run:#?}");
    fs::read(project.path().join(output)).unwrap()
}

fn remove(project: &Project, folders: &[&str]) {
    for folder in folders {
        fs::remove_dir_all(project.path().join(folder)).unwrap();
    }
}

#[test]
fn a_finding_enters_a_summary_whose_source_is_gone() {
    let project = three_servers();
    summarize(&project, &["b"], "b.summary");
    remove(&project, &["b"]);
    assert!(project.findings(&["a"]).is_empty());
    let results = project.results(&["a", "--with", "b.summary"]);
    assert_eq!(
        Vec::from_iter(&results[0].waits),
        ["a/left.erl:9", "b/right.erl:9"]
    );
    let run = project.run(&["a", "--with", "b.summary"]);
    assert_eq!(run.status, 1);
    assert_contains(&run.stdout, "b/right.erl:9");
    assert!(!run.stdout.contains("left:ping()"), "{}", run.stdout);
}

#[test]
fn the_source_is_quoted_only_while_it_is_unchanged() {
    let project = three_servers();
    summarize(&project, &["b"], "b.summary");
    let report = || project.run(&["a", "--with", "b.summary"]).stdout;
    assert_eq!(report(), project.run(&["a", "b"]).stdout);
    project.write("b/right.erl", "% left:ping()\n".repeat(50));
    assert_contains(&report(), "b/right.erl:9");
    assert!(!report().contains("left:ping()"));
}

#[test]
fn summaries_nest_and_compose_without_sources() {
    let project = three_servers();
    summarize(&project, &["b"], "b.summary");
    summarize(&project, &["a"], "a.summary");
    summarize(&project, &["a", "--with", "b.summary"], "ab.summary");
    remove(&project, &["a", "b"]);
    assert_eq!(
        project.findings(&["--with", "a.summary", "--with", "b.summary"]),
        CYCLE
    );
    assert_eq!(project.findings(&["--with", "ab.summary"]), CYCLE);
    assert_eq!(
        project.findings(&["--with", "ab.summary", "--with", "b.summary"]),
        CYCLE
    );
    let run = project.run(&["c", "--with", "ab.summary", "--list-modules"]);
    assert_eq!(run.status, 0, "the cycle does not touch c");
    assert_eq!(
        row(&run.stderr, "a/left.erl"),
        "has findings summary ab.summary"
    );
}

#[test]
fn what_a_summary_has_settled_is_not_searched_again() {
    let project = three_servers();
    summarize(&project, &["a", "b"], "ab.summary");
    let states = |arguments: &[&str]| {
        let run = project.run(&[arguments, &["--stats"]].concat());
        row(&run.stderr, "states:").parse::<usize>().unwrap()
    };
    assert_eq!(states(&["c", "--with", "ab.summary"]), states(&["c"]));
    assert!(
        states(&["c", "--with", "ab.summary", "--clients", "2"]) > states(&["c", "--clients", "2"])
    );
}

#[test]
fn the_same_code_gives_the_same_bytes_in_any_folder() {
    let (one, other) = (three_servers(), three_servers());
    let first = summarize(&one, &["."], "out");
    assert_eq!(first, summarize(&one, &["c", "b", "a"], "from-the-cache"));
    assert_eq!(
        first,
        summarize(&other, &[".", "--no-cache", "--jobs", "1"], "out")
    );
}

#[test]
fn a_source_takes_the_place_of_its_older_summary() {
    let project = three_servers();
    summarize(&project, &["a", "b"], "old.summary");
    project.write("b/right.erl", server("right", &[]));
    assert!(project.findings(&["b", "--with", "old.summary"]).is_empty());
    summarize(&project, &["b"], "new.summary");
    let run = project.run(&["--with", "old.summary", "--with", "new.summary"]);
    run.assert_refused("new.summary: it has another b/right.erl than old.summary has");
}

#[test]
fn a_damaged_or_newer_summary_is_refused() {
    let project = three_servers();
    let bytes = summarize(&project, &["b"], "b.summary");
    let title = bytes.iter().position(|byte| *byte == b'\n').unwrap();
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    let newer = [&bytes[..title], b"0", &bytes[title..]].concat();
    for (contents, reason) in [
        (&bytes[..bytes.len() - 1], "is damaged"),
        (&bytes[..title], "is damaged"),
        (&flipped, "is damaged"),
        (&newer, "has version 10, but this release"),
        (b"-module(right).", "is not a summary"),
        (b"", "is not a summary"),
    ] {
        project.write("bad", contents);
        project.run(&["a", "--with", "bad"]).assert_refused(reason);
    }
    project
        .run(&["a", "--with", "gone"])
        .assert_refused("cannot read gone");
}

#[test]
fn summarize_needs_an_output_and_takes_no_c() {
    let project = Project::new(&[("main.c", "int main(void) { return 0; }")]);
    project
        .run(&["summarize", "main.c"])
        .assert_refused("--output");
    project
        .run(&["summarize", "main.c", "-o", "out"])
        .assert_refused("a C file is a whole program");
}

/// Each was made from the sources beside it, by the first release with its version.
#[test]
fn summaries_of_every_released_version_open() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/summary-1");
    let (project, summary) = (Project::new(&[]), fixtures.join("all.summary"));
    assert_eq!(
        project.findings(&["--with", summary.to_str().unwrap()]),
        [
            "timeout-deadlock src/auditor.erl:14",
            "deadlock src/duel.adb:12"
        ]
    );
}

#[test]
fn a_source_with_other_macros_voids_the_verdicts_of_its_summary() {
    let waiter = "-module(waiter).\n-export([main/0]).
main() -> run().
run() -> Me = self(), spawn(fun() -> waker:wake(Me) end), receive go -> ok end.\n";
    let waker = "-module(waker).\n-export([wake/1]).\n-include(\"word.hrl\").
wake(Pid) -> Pid ! ?WORD.\n";
    let project = Project::new(&[
        ("a/waiter.erl", waiter),
        ("b/waker.erl", waker),
        ("b/word.hrl", "-define(WORD, go).\n"),
    ]);
    assert!(project.findings(&["a", "b"]).is_empty());
    summarize(&project, &["a", "b"], "old.summary");
    project.write("b/word.hrl", "-define(WORD, stop).\n");
    assert_eq!(
        project.findings(&["b", "--with", "old.summary"]),
        ["starvation a/waiter.erl:4"]
    );
}

#[test]
fn the_cache_keeps_two_versions_of_a_header_apart() {
    let header = |blank: usize| format!("{}ask() -> ping().\n", "% é\n".repeat(blank));
    let module = |name| {
        let text = server(name, &[]).replace("-> {noreply", "-> ask(), {noreply");
        text + "-include(\"../ask.hrl\").\n"
    };
    let project = Project::new(&[
        ("a/left.erl", &module("left")),
        ("b/right.erl", &module("right")),
        ("ask.hrl", &header(40)),
    ]);
    summarize(&project, &["b"], "b.summary");
    project.write("ask.hrl", header(0));
    let scan = || project.run(&["a", "--with", "b.summary"]);
    let first = scan();
    assert_contains(&first.stdout, "ask.hrl:1:");
    assert_eq!(scan(), first);
}

#[test]
fn a_refusal_in_a_c_header_fails_a_scan_with_summaries() {
    let project = three_servers();
    summarize(&project, &["c"], "c.summary");
    project.write(
        "main.c",
        "#include \"own.h\"\nint main(void) { return 0; }\n",
    );
    project.write("own.h", "#error no such machine\n");
    let run = project.run_sarif(&["main.c", "--with", "c.summary"]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "own.h:1");
    let invocation = &run.json()["runs"][0]["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert_eq!(
        invocation["toolExecutionNotifications"][0]["level"],
        "error"
    );
}
