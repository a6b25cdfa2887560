//! A project of several applications.

use super::{row, server};
use crate::support::project::Project;

#[test]
fn a_cycle_across_applications_is_one_finding_and_an_edit_lowers_only_its_file() {
    let project = Project::new(&[
        ("a/src/left.erl", &server("left", &["relay"])),
        (
            "b/src/relay.erl",
            "-module(relay).\n-export([ping/0]).\nping() -> right:ping().\n",
        ),
        ("c/src/right.erl", &server("right", &["left"])),
        ("d/src/aside.erl", &server("aside", &[])),
    ]);
    assert_eq!(project.findings(&[]), ["deadlock b/src/relay.erl:3"]);

    project.write("d/src/aside.erl", server("aside", &["aside"]));
    let table = project.run(&["--list-modules"]).stderr;
    assert_eq!(
        row(&table, "a/src/left.erl"),
        "has findings code from the cache"
    );
    assert_eq!(row(&table, "d/src/aside.erl"), "has findings nothing");

    project.write("c/src/right.erl", server("right", &[]));
    assert_eq!(project.findings(&[]), ["self-call d/src/aside.erl:9"]);
    assert_eq!(project.run_sarif(&[]), project.run_sarif(&["--no-cache"]));
}
