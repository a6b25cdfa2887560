//! Input that cannot be used stops the run. Input that is partly usable becomes a counted gap.

use crate::programs::{CACHE_SELF_CALL, cache_project, self_calling_cache};
use crate::support::project::{Project, assert_contains};
use crate::support::sarif::items;

#[track_caller]
fn assert_analyzed_with_gap(project: &Project, gap: &str) {
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
    let summary = project.run(&[]).stderr;
    assert_contains(&summary, "Not fully understood: 1 file,");
    assert_contains(&project.run(&["--list-gaps"]).stderr, gap);

    let log = project.run_sarif(&[]).json();
    let notifications = &log["runs"][0]["invocations"][0]["toolExecutionNotifications"];
    assert!(items(notifications).any(|notification| notification["level"] == "warning"));
}

#[test]
fn a_missing_path_is_named() {
    let project = self_calling_cache();
    project
        .run(&["src", "gone"])
        .assert_refused("cannot read gone");
    project
        .run(&["check", "gone"])
        .assert_refused("cannot read gone");
}

#[test]
fn no_source_is_not_a_clean_result() {
    let project = Project::new(&[("notes.txt", "")]);
    project.run(&[]).assert_refused("no Erlang source");
    project
        .run(&["notes.txt"])
        .assert_refused("no Erlang source");
}

#[test]
fn a_syntax_error_spares_the_other_files() {
    let project = self_calling_cache();
    project.write("src/broken.erl", "-module(broken).\nf() -> {1, ).\n");
    assert_analyzed_with_gap(&project, "src/broken.erl:2: syntax");
}

#[test]
fn a_syntax_error_spares_the_rest_of_its_file() {
    let project = cache_project("broken() -> {1, ).", "count()");
    assert_analyzed_with_gap(&project, "src/cache.erl:4: syntax");
}

#[test]
fn a_missing_header_spares_its_module() {
    let project = cache_project(r#"-include("gone.hrl")."#, "count()");
    assert_analyzed_with_gap(&project, "src/cache.erl:4: missing header");
}

#[test]
fn binary_junk_spares_the_other_files() {
    let project = self_calling_cache();
    project.write("src/junk.erl", Vec::from_iter((0..=255).cycle().take(4096)));
    assert_analyzed_with_gap(&project, "src/junk.erl:");
}

#[test]
fn an_empty_file_and_a_header_that_includes_itself_stop_nothing() {
    let project = cache_project(r#"-include("again.hrl")."#, "count()");
    project.write("src/again.hrl", "-include(\"again.hrl\").\n");
    project.write("src/empty.erl", "");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
}

#[test]
fn a_parse_transform_is_a_gap() {
    let project = cache_project("-compile({parse_transform, rewrite}).", "count()");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
    assert_contains(
        &project.run(&["--list-gaps"]).stderr,
        "The parse transform rewrite is not run.",
    );
}

#[test]
fn a_damaged_build_file_is_a_gap() {
    let project = cache_project("", "count()");
    project.write("rebar.config", "{erl_opts, [{d, 'STRICT'}.\n");
    assert_analyzed_with_gap(&project, "rebar.config:1");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_to_a_module_is_a_gap() {
    let project = cache_project("", "count()");
    std::os::unix::fs::symlink("nowhere", project.path().join("src/gone.erl")).unwrap();
    assert_analyzed_with_gap(&project, "src/gone.erl");
}
