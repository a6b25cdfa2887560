//! A scan, which searches only what the pruned synch graph suspects, finds what a full search does.

use fastrand::Rng;

use crate::support::seeds::{for_all, require};
use crate::support::systems::{self, Length, System, Tasking, verdict};

/// Outside clients can find more in Erlang than its own main function does.
fn scan_agrees(is_closed: bool, generate: impl Fn(&mut Rng) -> System + Sync) {
    for_all(60, &[("hang", 10), ("safe", 10)], |case| {
        let system = generate(&mut case.rng);
        let report = system.check(&["--memory-model", "sc"]);
        let full = system.check(&["--memory-model", "sc", "--no-reduction"]);
        let truth = verdict(&full).or(verdict(&report));
        case.note("hang", truth == Some("hang"));
        case.note("safe", truth == Some("safe"));
        let is_right = match truth {
            Some("hang") => !system.scan(&["--memory-model", "sc"]).is_empty(),
            Some("safe") if is_closed => system.scan(&["--memory-model", "sc"]).is_empty(),
            _ => true,
        };
        require(is_right, || {
            format!("a scan does not agree with {report}\n{system}")
        })
    });
}

#[test]
fn in_servers() {
    scan_agrees(false, systems::servers);
}

#[test]
fn in_supervision_trees() {
    scan_agrees(false, systems::tree);
}

#[test]
fn in_plain_erlang() {
    scan_agrees(true, |rng| systems::erlang(rng, Length::Any));
}

#[test]
fn in_ada() {
    scan_agrees(true, |rng| systems::ada(rng, Tasking::All, Length::Any));
}

#[test]
fn in_c() {
    scan_agrees(true, |rng| systems::c(rng, Length::Any));
}
