//! Projects as build tools lay them out need no options.

use crate::programs::{
    CACHE_SELF_CALL, NOTHING, STRICT_REFRESH, cache, cache_project, cache_that_depends_on_strict,
};
use crate::support::project::Project;

const REFRESH: &str = "-define(REFRESH, count()).\n";

fn application(name: &str) -> String {
    format!("{{application, {name}, [{{vsn, \"1\"}}]}}.\n")
}

#[test]
fn headers_are_found_in_the_include_folder() {
    let project = cache_project(r#"-include("refresh.hrl")."#, "?REFRESH");
    project.write("include/refresh.hrl", REFRESH);
    assert_eq!(project.findings(&["src"]), CACHE_SELF_CALL);
}

#[test]
fn rebar_config_gives_include_folders_and_macros() {
    let project = cache_project(r#"-include("refresh.hrl")."#, "?REFRESH");
    project.write("headers/refresh.hrl", STRICT_REFRESH);
    project.write("rebar.config", "{erl_opts, [{i, \"headers\"}]}.\n");
    assert_eq!(project.findings(&[]), NOTHING);
    project.write(
        "rebar.config",
        "{erl_opts, [{i, \"headers\"}, {d, 'STRICT'}]}.\n",
    );
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
}

#[test]
fn an_umbrella_application_includes_from_its_sibling() {
    let source = cache(r#"-include_lib("base/include/refresh.hrl")."#, "?REFRESH");
    let project = Project::new(&[
        ("rebar.config", "{erl_opts, []}.\n"),
        ("apps/base/src/base.app.src", &application("base")),
        ("apps/base/include/refresh.hrl", REFRESH),
        ("apps/web/src/web.app.src", &application("web")),
        ("apps/web/src/cache.erl", &source),
    ]);
    assert_eq!(
        project.findings(&[]),
        ["self-call apps/web/src/cache.erl:8"]
    );
}

#[test]
fn dependencies_give_headers_but_are_not_scanned() {
    let project = cache_project(r#"-include_lib("dep/include/refresh.hrl")."#, "?REFRESH");
    project.write("rebar.config", "{deps, [dep]}.\n");
    project.write("_build/default/lib/dep/include/refresh.hrl", REFRESH);
    let faulty = cache("", "count()").replace("cache", "dep");
    project.write("_build/default/lib/dep/src/dep.erl", faulty);
    assert_eq!(project.findings(&[]), CACHE_SELF_CALL);
}

#[test]
fn two_applications_may_hold_modules_of_one_name() {
    let project = Project::new(&[
        ("apps/new/src/new.app.src", &application("new")),
        ("apps/new/src/cache.erl", &cache("", "ok")),
        ("apps/old/src/old.app.src", &application("old")),
        ("apps/old/src/cache.erl", &cache("", "count()")),
    ]);
    assert_eq!(
        project.findings(&[]),
        ["self-call apps/old/src/cache.erl:8"]
    );
}

#[test]
fn test_folders_are_scanned_on_request() {
    let project = Project::new(&[
        ("src/other.erl", "-module(other).\n"),
        ("test/cache.erl", &cache("", "count()")),
    ]);
    assert_eq!(project.findings(&[]), NOTHING);
    assert_eq!(
        project.findings(&["--tests"]),
        ["self-call test/cache.erl:8"]
    );
}

#[test]
fn test_code_in_a_module_is_scanned_on_request() {
    let project = cache_that_depends_on_strict();
    project.write("src/refresh.hrl", STRICT_REFRESH.replace("STRICT", "TEST"));
    assert_eq!(project.findings(&[]), NOTHING);
    assert_eq!(project.findings(&["--tests"]), CACHE_SELF_CALL);
}

#[test]
fn an_ignored_file_is_scanned_only_if_named() {
    let project = cache_project("", "count()");
    project.write("src/other.erl", "-module(other).\n");
    project.write(".gitignore", "cache.erl\n");
    assert_eq!(project.findings(&[]), NOTHING);
    assert_eq!(project.findings(&["src/cache.erl"]), CACHE_SELF_CALL);
}
