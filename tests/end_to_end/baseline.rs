//! `--write-baseline` and `--baseline`.

use std::fs;

use rayon::prelude::*;

use crate::programs::{NOTHING, cache, cache_project, self_calling_cache, server, shop};
use crate::support::corpus::cases;
use crate::support::project::{Project, assert_contains};
use crate::support::random::share_of;

const VERSION_1: &str = include_str!("../fixtures/baseline-version-1.json");
const VERSION_1_ADA: &str = include_str!("../fixtures/baseline-version-1-ada.json");
const VERSION_1_C: &str = include_str!("../fixtures/baseline-version-1-c.json");
const KNOWN: [&str; 2] = ["--baseline", "known.json"];

fn write_baseline(project: &Project) -> String {
    let run = project.run(&["--write-baseline", "known.json"]);
    assert_eq!((run.status, &*run.stdout), (0, ""), "{run:#?}");
    fs::read_to_string(project.path().join("known.json")).unwrap()
}

fn shop_with_cache() -> Project {
    let project = shop();
    project.write("src/cache.erl", cache("", "count()"));
    project
}

#[test]
fn version_1_is_written_and_read() {
    let project = shop_with_cache();
    assert_eq!(write_baseline(&project), VERSION_1);
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    project.write("known.json", windows);
    let run = project.run(&KNOWN);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert_contains(&run.stderr, " 2 in the baseline.");
}

#[test]
fn only_a_new_finding_fails() {
    let project = shop();
    write_baseline(&project);
    project.write("src/cache.erl", cache("", "count()"));
    assert_eq!(project.findings(&KNOWN), ["self-call src/cache.erl:8"]);
    assert_eq!(project.run(&KNOWN).status, 1);
}

#[test]
fn a_repaired_finding_is_mentioned_and_does_not_fail() {
    let project = shop();
    project.write("known.json", VERSION_1);
    let run = project.run(&KNOWN);
    assert_eq!(run.status, 0);
    assert_contains(&run.stderr, "does not find 1 of its entries");
}

#[test]
fn findings_survive_reformatting_and_another_checkout() {
    let (project, other) = (self_calling_cache(), Project::new(&[]));
    other.write("known.json", write_baseline(&project));
    let text = cache("extra() -> ok.", "ok = application:start(x), count( )");
    let text = text.replace("Count", "N").replace(" -> ", "\n\t->\n");
    other.write("apps/x/src/cache.erl", text);
    assert_eq!(other.findings(&[]).len(), 1);
    let absolute = other.path().to_str().unwrap();
    assert_eq!(other.findings(&[KNOWN[0], KNOWN[1], absolute]), NOTHING);
}

#[test]
fn an_ada_finding_is_known_by_its_words() {
    let gate = "protected Gate is entry Pass (N : Integer); entry Leave; end; protected body Gate is \
        entry Pass (N : Integer) when False is begin null; end; \
        entry Leave when False is begin null; end; end;";
    let source = |extra: &str, wait: &str| {
        format!("procedure Main is {extra} {gate} begin {wait} end Main;")
    };
    let project = Project::new(&[("main.adb", &source("", "Gate.Pass (1);"))]);
    assert_eq!(write_baseline(&project), VERSION_1_ADA);
    let edited = source(
        "protected Other is end; protected body Other is end;",
        "Gate . Pass -- why\n\t(1);",
    );
    project.write("main.adb", edited.to_uppercase());
    assert_eq!(project.findings(&[]).len(), 1);
    assert_eq!(project.findings(&KNOWN), NOTHING);
    project.write("main.adb", source("", "Gate.Leave;"));
    assert_eq!(project.findings(&KNOWN).len(), 1);
}

#[test]
fn a_c_finding_is_known_by_its_words() {
    let source = |mutex: &str| {
        let lock = format!("pthread_mutex_lock({mutex});");
        format!("#include <pthread.h>\npthread_mutex_t a, b;\nint main(void) {{ {lock} {lock} }}")
    };
    let project = Project::new(&[("main.c", &source("&a"))]);
    project.run(&["main.c", "--write-baseline", "known.json"]);
    let written = fs::read_to_string(project.path().join("known.json")).unwrap();
    assert_eq!(written, VERSION_1_C);
    let status = |mutex| {
        project.write("main.c", source(mutex));
        project.run(&["main.c", KNOWN[0], KNOWN[1]]).status
    };
    assert_eq!((status("\n& /* first */ a "), status("&b")), (0, 1));
}

#[test]
fn no_entry_of_the_corpus_depends_on_its_line() {
    let mut faulty = cases();
    faulty.retain(|case| case.expected.rule.is_some());
    share_of(faulty).par_iter().for_each(|case| {
        let project = case.project();
        let before = write_baseline(&project);
        for file in case.sources() {
            let text = [b"\n\n\n".to_vec(), fs::read(&file).unwrap()].concat();
            project.write(file.strip_prefix(&case.folder).unwrap(), text);
        }
        assert_eq!(write_baseline(&project), before, "{:?}", case.folder);
    });
}

#[test]
fn findings_in_one_function_are_told_apart() {
    let choice = |first, second| {
        format!(
            "case application:get_env(x) of\n undefined -> {first};\n {{ok, _}} -> {second}\n end"
        )
    };
    let project = cache_project("", &choice("ok", "count()"));
    write_baseline(&project);
    for second in ["count()", "ok"] {
        project.write("src/cache.erl", cache("", &choice("count()", second)));
        assert_eq!(project.findings(&KNOWN), ["self-call src/cache.erl:9"]);
    }
}

#[test]
fn an_entry_accepts_only_one_of_two_equal_findings() {
    let project = self_calling_cache();
    write_baseline(&project);
    let twins = "case rand:uniform(2) of 1 -> count(); 2 -> count() end";
    project.write("src/cache.erl", cache("", twins));
    assert_eq!(project.findings(&KNOWN).len(), 1);
}

#[test]
fn a_summary_has_the_findings_of_its_source() {
    let project = shop_with_cache();
    project.run(&["summarize", "src", "-o", "summary"]);
    fs::remove_dir_all(project.path().join("src")).unwrap();
    project.run(&["--with", "summary", "--write-baseline", "known.json"]);
    let written = fs::read_to_string(project.path().join("known.json"));
    assert_eq!(written.unwrap(), VERSION_1);
}

#[test]
fn a_damaged_or_newer_file_is_refused_with_its_line() {
    let project = shop();
    project.run(&KNOWN).assert_refused("cannot read known.json");
    for (text, line, reason) in [
        (String::new(), 1, "EOF"),
        (VERSION_1.replace("\": 1", "\": 2"), 2, "needs a newer"),
        (VERSION_1.replace("[\n", "[\n<<<<<<< HEAD\n"), 4, "expected"),
        (VERSION_1.replace("rule", "rul"), 5, "unknown field `rul`"),
    ] {
        project.write("known.json", text);
        let run = project.run(&KNOWN);
        run.assert_refused(&format!("known.json:{line}: not a usable baseline"));
        run.assert_refused(reason);
    }
}

#[test]
fn an_entry_has_the_waits_on_both_sides_of_a_library_process() {
    let top = "-module(top).
-behaviour(supervisor).
-export([start_link/0, init/1]).
start_link() -> supervisor:start_link({local, top}, top, []).
init([]) -> {ok, {#{}, []}}.
";
    let start = "supervisor:start_child(top, #{id => w, start => {worker, start_link, []}})";
    let worker = server("worker", "ok").replace("init([]) ->", "init([]) -> boss:ask(),");
    let project = Project::new(&[
        ("top.erl", top),
        ("boss.erl", &server("boss", start)),
        ("worker.erl", &worker),
    ]);
    let baseline = write_baseline(&project);
    assert_contains(&baseline, "boss.erl");
    assert_contains(&baseline, "worker.erl");
}
