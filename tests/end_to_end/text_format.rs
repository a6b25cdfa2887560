//! The report for people explains a finding by itself.

use crate::programs::{cache_project, shop};
use crate::support::project::assert_contains;

#[test]
fn a_cycle_shows_its_waits_chains_schedule_and_repair() {
    let run = shop().run(&[]);
    for part in [
        "warning[timeout-deadlock]: ",
        "{settled, billing:charge()}.",
        "orders waits for billing (the reply to {charge, [card]}, with a timeout)",
        "billing waits for orders (the reply to total, with a timeout)",
        "How orders gets there:\n",
        "orders:handle_call/3  src/orders.erl:9\n",
        "orders:settle/0  src/orders.erl:14\n",
        "One way it happens:\n",
        " 1. ",
        "The usual repair:\n",
    ] {
        assert_contains(&run.stdout, part);
    }
    assert_contains(&run.stderr, "0 errors, 1 warning, 0 undecided in 2 files.");
}

#[test]
fn scanned_text_cannot_steer_the_terminal() {
    let project = cache_project("", "_ = \"\x1b[2J\", count()");
    let output = project
        .command(&[])
        .env_remove("NO_COLOR")
        .env("CLICOLOR_FORCE", "1")
        .output();
    let stdout = String::from_utf8(output.unwrap().stdout).unwrap();
    assert_contains(&stdout, "\x1b[1m");
    assert_contains(&stdout, "\u{fffd}");
    assert!(!stdout.contains("\x1b[2J"), "{stdout:?}");
}
