//! Questions about all waits of some code. They need the synch graph, with the scan's verdicts laid over it.

mod cast;
mod finding_graph;
mod part;
mod refutation;
mod timeouts;
mod wait_graph;

use std::path::PathBuf;

use deadlock_ada::Purpose;

use crate::scan::{on_threads, programs};
use crate::{Error, Finding, Progress, ScanReport, Settings, discovery, scan};
pub use finding_graph::{Edge, EdgeKind, FindingGraph, Selector, finding_graph};
use part::Part;
pub use part::{Process, SynchKind, SynchPoint};
pub use timeouts::{Cut, CutWait, Guard, TimedWait, TimeoutAdvice, timeouts};
pub use wait_graph::{Cycle, Dependency, WaitGraph, wait_graph};

/// Gives the answer, and the scan that it rests on.
fn survey<T: Send>(
    paths: &[PathBuf],
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
    answer: impl FnOnce(&ScanReport, &[Part]) -> Result<T, Error> + Send,
) -> Result<(T, ScanReport), Error> {
    let report = scan(paths, settings, progress)?;
    progress(Progress::Analyzing);
    let answer = on_threads(settings, || {
        let inputs = discovery::inputs(paths, settings, Purpose::Scan)?;
        let mut programs = programs::load(&inputs, settings, Purpose::Scan, &[]);
        let options = programs::c_options(settings, None, None);
        // The scan has reported those that are refused.
        let units = inputs
            .c
            .iter()
            .flat_map(|own| programs::load_c(own, &options));
        programs.extend(units.map(|unit| unit.program));
        let parts = programs.iter().map(|own| Part::new(own, &report));
        answer(&report, &Vec::from_iter(parts))
    })?;
    Ok((answer, report))
}

/// Counted from 1. The suppressed come last: a comment does not take a cycle away.
fn numbered(report: &ScanReport) -> impl Iterator<Item = (usize, &Finding)> {
    let suppressed = report.suppressed.iter().map(|own| &own.finding);
    (1..).zip(report.findings.iter().chain(suppressed))
}
