//! The source of a dependency is read where the scanned code uses it.

use crate::modular::server;
use crate::support::project::{Project, assert_contains};

const HELPER: &str = "-module(helper).\n-export([run/1]).\nrun(Module) -> Module:ping().\n";

/// A server that calls itself through a module in this folder.
fn project(folder: &str) -> Project {
    let own = server("own", &[]).replace("poke, State) -> ", "poke, State) -> helper:run(own), ");
    let helper = format!("{folder}/helper/src/helper.erl");
    let files = [
        ("rebar.config", ""),
        ("src/own.erl", &own),
        (&helper, HELPER),
    ];
    Project::new(&files)
}

#[test]
fn a_cycle_through_a_dependency_is_found_in_each_folder_of_a_build_tool() {
    for folder in ["_build/default/lib", "deps", "_checkouts"] {
        let findings = project(folder).findings(&["src"]);
        assert_eq!(findings, ["self-call src/own.erl:9"], "{folder}");
    }
    assert_eq!(project("elsewhere").findings(&["src"]), [""; 0]);
}

#[test]
fn a_defect_within_a_dependency_is_not_the_projects() {
    let project = Project::new(&[
        ("rebar.config", ""),
        ("src/own.erl", &server("own", &["faulty"])),
        ("deps/faulty/src/faulty.erl", &server("faulty", &["faulty"])),
    ]);
    assert_eq!(project.findings(&["src"]), [""; 0]);
    let direct = project.findings(&["deps/faulty"]);
    assert_eq!(direct, ["self-call deps/faulty/src/faulty.erl:9"]);
}

#[test]
fn a_rescan_sees_that_a_dependency_has_changed() {
    let project = project("deps");
    assert_eq!(project.run(&["src"]).status, 1);
    let repaired = HELPER.replace("ping", "poke");
    project.write("deps/helper/src/helper.erl", repaired);
    let run = project.run(&["src"]);
    assert_eq!(run.status, 0, "{run:#?}");
    assert_contains(&run.stderr, "in 1 file");
}

#[test]
fn a_caller_of_a_dependency_is_not_verified() {
    let project = project("deps");
    let damaged = HELPER.replace("Module:ping()", "Module:poke(), unknown:wait()");
    project.write("deps/helper/src/helper.erl", damaged);
    let run = project.run(&["src", "--list-modules"]);
    assert_contains(&crate::modular::row(&run.stderr, "src/own.erl"), "open");
}
