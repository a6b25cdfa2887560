//! Where timeouts are needed against deadlock. By section 1.4 of Carlsson's thesis, a wait on no cycle
//! needs none, and a cycle needs only one.

mod cuts;
mod guards;

use std::path::PathBuf;

use super::survey;
use crate::{Error, Location, Progress, ScanReport, Settings};

#[derive(Clone, Debug)]
pub struct TimeoutAdvice {
    /// Every wait with a timeout that some process reaches, by file and line.
    pub timeouts: Vec<TimedWait>,
    /// The fewest waits whose timeouts break every cycle, if no other wait had one.
    pub fewest: Cut,
    /// The fewest waits that need a timeout besides those that have one.
    pub missing: Cut,
    /// The waits on the cycles that no timeout can break.
    pub unbreakable: Vec<Location>,
}

#[derive(Clone, Debug)]
pub struct TimedWait {
    pub location: Location,
    pub guard: Guard,
    /// One sentence.
    pub reason: String,
}

/// What a timeout has to do with cycles. Of several processes that share a wait, the first that applies counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    OnCycle,
    /// Its expiry is not a failure, so the code needs it anyway.
    NormalWork,
    /// It waits for a process that can be stuck on a cycle.
    BehindCycle,
    /// The server can keep the request, and answer when something else has happened.
    LateAnswer,
    /// Something that could close a cycle was not understood.
    Unknown,
    NoCycle,
}

/// Waits that together lie on every cycle.
#[derive(Clone, Debug)]
pub struct Cut {
    /// By file and line.
    pub waits: Vec<CutWait>,
    /// No such set is smaller. It is less than the number of waits if the search for the smallest was cut short.
    pub at_least: usize,
}

#[derive(Clone, Debug)]
pub struct CutWait {
    pub location: Location,
    pub has_timeout: bool,
    /// The numbers of the confirmed findings whose cycles it is on. Without any, its cycles are only suspected.
    pub findings: Vec<usize>,
}

/// Scans the code under these paths, and says which of its waits need a timeout.
pub fn timeouts(
    paths: &[PathBuf],
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(TimeoutAdvice, ScanReport), Error> {
    survey(paths, settings, progress, |report, parts| {
        let cycles = cuts::Cycles::new(parts, report);
        let (fewest, unbreakable) = cycles.cut(false);
        Ok(TimeoutAdvice {
            timeouts: guards::judge(parts, report),
            fewest,
            missing: cycles.cut(true).0,
            unbreakable,
        })
    })
}
