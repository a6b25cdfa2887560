//! Questions about all waits of some code. They need the synch graph, with the scan's verdicts laid over it.

mod cast;
mod finding_graph;
mod part;
mod refutation;
mod timeouts;
mod wait_graph;

use std::path::PathBuf;

use super::selector::numbered;
use crate::scan::{Run, on_threads};
use crate::{Error, Progress, ScanReport, Settings};
pub use finding_graph::{Edge, EdgeKind, FindingGraph, finding_graph};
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
    on_threads(settings, || {
        let mut run = Run::unstoppable(paths, settings, progress)?;
        run.want_all();
        let loader = run.loader();
        let material = run.read(&loader);
        let scanned = run.examine(material.clone(), &loader)?;
        let report = scanned.expect("nothing stops it").report;
        progress(Progress::Analyzing);
        let mut programs = Vec::from_iter(run.link_erlang(material.erlang, &loader, false));
        programs.extend(run.link_ada(material.ada));
        programs.extend(run.inputs.c.iter().filter_map(|path| run.link_c(path)));
        let parts = programs.iter().map(|program| Part::new(program, &report));
        Ok((answer(&report, &Vec::from_iter(parts))?, report))
    })
}
