//! Each setting changes what a scan finds.

use crate::programs::{
    CACHE_SELF_CALL, NOTHING, cache, cache_project, cache_that_depends_on_strict,
    self_calling_cache,
};
use crate::support::project::Project;

const FILE: &str = "deadlock-scan.toml";

#[test]
fn an_unknown_key_is_named() {
    let project = self_calling_cache();
    project.write(FILE, "version = 1\nexcludes = []\n");
    project
        .run(&[])
        .assert_refused("deadlock-scan.toml:2: unknown key `excludes`");
}

#[test]
fn a_named_file_replaces_the_nearest_one() {
    let project = self_calling_cache();
    project.write(FILE, "nonsense");
    project.write("other.toml", "version = 1");
    assert_eq!(
        project.findings(&["--config", "other.toml"]),
        CACHE_SELF_CALL
    );
    project
        .run(&["--config", "gone.toml"])
        .assert_refused("gone.toml");
}

#[test]
fn excluded_files_are_not_scanned() {
    let project = self_calling_cache();
    project.write("src/other.erl", "-module(other).\n");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
    project.write(FILE, "exclude = ['src/cache.erl']");
    assert_eq!(project.findings(&[]), NOTHING);
}

#[test]
fn macros_come_from_the_command_line_or_the_file() {
    let project = cache_that_depends_on_strict();
    assert_eq!(project.findings(&[]), NOTHING);
    assert_eq!(project.findings(&["-D", "STRICT"]), CACHE_SELF_CALL);
    project.write(FILE, "defines = ['STRICT']");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
}

#[test]
fn a_macro_on_the_command_line_wins() {
    let project = cache_project("", "gen_server:?HOW(cache, count)");
    project.write(FILE, "defines = ['HOW=call']");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
    assert_eq!(project.findings(&["-DHOW=cast"]), NOTHING);
}

#[test]
fn include_folders_come_from_the_command_line_or_the_file() {
    let project = cache_project(r#"-include("refresh.hrl")."#, "?REFRESH");
    project.write("one/refresh.hrl", "-define(REFRESH, count()).\n");
    project.write("two/refresh.hrl", "-define(REFRESH, ok).\n");
    assert_eq!(project.findings(&["-I", "one"]), CACHE_SELF_CALL);
    project.write(FILE, "include-dirs = ['one']");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
    assert_eq!(project.findings(&["-I", "two"]), NOTHING);
}

fn cache_built_on(behaviour: &str) -> Project {
    let source = cache("", "count()").replace("gen_server", behaviour);
    Project::new(&[("src/cache.erl", &source)])
}

#[test]
fn a_declared_clone_acts_as_its_behaviour() {
    let project = cache_built_on("house_server");
    assert_eq!(project.findings(&[]), NOTHING);
    project.write(FILE, "[clones]\nhouse_server = 'gen_server'");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
}

#[test]
fn a_common_clone_needs_no_declaration() {
    assert_eq!(cache_built_on("gen_server2").findings(&[]), CACHE_SELF_CALL);
}

fn declaration(kind: &str) -> String {
    format!("[[{kind}]]\nfunction = 'jobs:run/2'\nargument = 2")
}

#[test]
fn an_applied_argument_runs_in_the_caller() {
    let project = cache_project("", "jobs:run(quick, fun() -> count() end)");
    assert_eq!(project.findings(&[]), NOTHING);
    project.write(FILE, declaration("applies"));
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
}

#[test]
fn a_spawned_argument_runs_in_a_process_of_its_own() {
    let project = cache_project(
        "",
        "Me = self(), jobs:run(quick, fun() -> Me ! {counted, count()} end),
    receive {counted, _} -> ok end",
    );
    assert_eq!(project.findings(&[]), NOTHING);
    project.write(FILE, declaration("spawns"));
    let results = project.results(&[]);
    assert_eq!(results.len(), 1, "{results:#?}");
    assert_eq!(results[0].rule, "timeout-deadlock");
    let waits = Vec::from_iter(&results[0].waits);
    assert_eq!(waits, ["src/cache.erl:8", "src/cache.erl:9"]);
}

#[test]
fn the_release_decides_whether_a_multi_call_to_oneself_waits() {
    let project = cache_project("", "gen_server:multi_call([node()], cache, count)");
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
    assert_eq!(project.findings(&["--otp-release", "25"]), NOTHING);
    project.write(FILE, "otp-release = 25");
    assert_eq!(project.findings(&[]), NOTHING);
    assert_eq!(project.findings(&["--otp-release", "27"]), CACHE_SELF_CALL);
}
