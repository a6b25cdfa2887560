//! A scan, which searches only what the pruned synch graph suspects, finds what a full search does.

use crate::support::random::{for_all, require};
use crate::support::systems::{self, Length, Systems, Tasking, verdict};

/// Outside clients can find more in Erlang than its own main function does.
fn scan_agrees(is_closed: bool, systems: Systems) {
    for_all(
        60,
        &[("hang", 10), ("safe", 10)],
        systems,
        |system, kinds| {
            let report = system.check(&["--memory-model", "sc"]);
            let full = system.check(&["--memory-model", "sc", "--no-reduction"]);
            let truth = verdict(&full).or(verdict(&report));
            kinds.note("hang", truth == Some("hang"));
            kinds.note("safe", truth == Some("safe"));
            let is_right = match truth {
                Some("hang") => !system.scan(&["--memory-model", "sc"]).is_empty(),
                Some("safe") if is_closed => system.scan(&["--memory-model", "sc"]).is_empty(),
                _ => true,
            };
            require(is_right, || format!("a scan does not agree with {report}"))
        },
    );
}

#[test]
fn in_servers() {
    scan_agrees(false, systems::servers());
}

#[test]
fn in_supervision_trees() {
    scan_agrees(false, systems::tree());
}

#[test]
fn in_plain_erlang() {
    scan_agrees(true, systems::erlang(Length::Any));
}

#[test]
fn in_ada() {
    scan_agrees(true, systems::ada(Tasking::All, Length::Any));
}

#[test]
fn in_c() {
    scan_agrees(true, systems::c(Length::Any));
}
