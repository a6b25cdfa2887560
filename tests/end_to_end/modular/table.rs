//! The verdict on each module.

use super::{row, server, three_servers};
use crate::support::project::{Project, assert_contains};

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

#[test]
fn a_verdict_says_what_it_assumes_of_other_modules() {
    let project = Project::new(&[
        ("src/aside.erl", &server("aside", &[])),
        ("src/caller.erl", &server("caller", &["aside"])),
        (
            "src/tidy.erl",
            "-module(tidy).\n-export([f/1]).\nf(T) -> erl_syntax:revert(T).\n",
        ),
        (
            "src/user_of.erl",
            "-module(user_of).\n-export([f/1]).\nf(T) -> elsewhere:parse(T).\n",
        ),
    ]);
    let table = || project.run(&["--list-modules", "--no-cache"]).stderr;
    assert_eq!(row(&table(), "src/tidy.erl"), "verified nothing");
    assert_contains(
        &table(),
        "parts of OTP wait for no scanned process: erl_syntax:revert/1\n",
    );
    assert_contains(&table(), "    relies on the scanned code of aside\n");
    assert_eq!(row(&table(), "src/user_of.erl"), "open nothing");

    project.write("src/shop.app.src", "{application, shop, []}.\n");
    assert_eq!(
        row(&table(), "src/user_of.erl"),
        "verified with assumptions nothing"
    );
    assert_contains(
        &table(),
        "dependencies wait for no scanned process: elsewhere:parse/1\n",
    );

    project.write("rebar.config", "");
    project.write("rebar.config.script", "CONFIG.");
    assert_eq!(
        row(&table(), "src/tidy.erl"),
        "verified with assumptions nothing"
    );
    assert_contains(&table(), "adds no parse transform");
}
