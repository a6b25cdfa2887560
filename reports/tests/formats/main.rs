//! Each format, on results that are built by hand.

mod check;
mod sarif;
mod summary;
mod text;

use deadlock_analyzer::{Finding, samples};

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

fn undecided_cycle() -> Finding {
    let mut finding = samples::call_cycle();
    finding.undecided = Some("The search ran out of states; raise --max-states.".into());
    finding.schedule.clear();
    finding
}
