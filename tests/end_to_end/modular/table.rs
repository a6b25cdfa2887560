//! The verdict on each module.

use super::{row, server, three_servers};
use crate::support::project::assert_contains;

#[test]
fn a_module_is_verified_only_if_all_of_it_was_understood() {
    let project = three_servers();
    project.write("d/caller.erl", server("caller", &["elsewhere"]));
    project.write("d/broken.erl", "-module(broken).\nf( -> ok.\n");
    project.write(
        "d/pure.erl",
        "-module(pure).\n-export([f/1]).\nf(L) -> lists:sum(L).\n",
    );
    let table = project.run(&["--list-modules", "--no-cache"]).stderr;
    assert_eq!(row(&table, "b/right.erl"), "has findings nothing");
    assert_eq!(row(&table, "d/pure.erl"), "verified nothing");
    assert_eq!(row(&table, "d/caller.erl"), "open nothing");
    assert_contains(&table, "    calls elsewhere:ping/0\n");
    assert_eq!(row(&table, "d/broken.erl"), "open nothing");
    assert_contains(&table, "    has code that was not understood\n");
}

#[test]
fn a_cycle_that_no_search_finds_leaves_both_sides_verified_within_bounds() {
    let project = three_servers();
    let guarded = server("right", &["left"]).replace(
        "handle_cast(poke, State) -> left:ping(), ",
        "handle_cast(poke, State) -> (put(count, 1) =:= 2) andalso left:ping(), ",
    );
    project.write("b/right.erl", guarded);
    // With a timeout, not even its clients are suspected.
    project.write(
        "c/aside.erl",
        server("aside", &[]).replace(", infinity", ""),
    );
    let table = project.run(&["--list-modules", "--no-cache"]).stderr;
    assert_eq!(row(&table, "a/left.erl"), "verified within bounds nothing");
    assert_eq!(row(&table, "b/right.erl"), "verified within bounds nothing");
    assert_eq!(row(&table, "c/aside.erl"), "verified nothing");
}
