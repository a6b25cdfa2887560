//! The exit status.

use deadlock_analyzer::{Gap, GapKind};

pub enum Status {
    NothingFound = 0,
    Findings = 1,
    CouldNotRun = 2,
    Incomplete = 3,
}

pub fn has_refusal(gaps: &[Gap]) -> bool {
    gaps.iter().any(|gap| gap.kind == GapKind::Refused)
}
