//! Finds the misuse of locks from the lock skeleton, with no main program and no search.
//!
//! `roles` learns which operations take and release a lock. `summaries` tells for each routine what
//! it holds at its exits, and what it does while it holds that. The other files read the defects
//! from those. A path here is one that no known fact rules out, so none of this refutes anything.

mod binding;
mod bounds;
mod callbacks;
mod calls;
mod defect;
mod events;
mod execution;
mod facts;
mod holds;
mod hooks;
mod leaks;
mod order;
mod polls;
mod roles;
mod simulation;
mod summaries;
mod trail;
mod usage;
mod waits;
mod walk;

use deadlock_model::locking::Locking;

pub use defect::{Acquisition, Cause, LockDefect};
pub use trail::{Chain, Frame};

use summaries::Summaries;
use usage::Usage;

pub fn defects(locking: &Locking) -> Vec<LockDefect> {
    let summaries = Summaries::of(locking);
    let usage = Usage::new(&summaries);
    let mut defects = leaks::find(&usage);
    let leaked = leaks::sites(&defects);
    let reentries = summaries.reentries(&usage);
    let assumed = callbacks::find(&usage, &reentries);
    let others = [reentries, assumed, order::find(&usage), waits::find(&usage)];
    // What follows from a leak goes away with it.
    let is_own_cause = |defect: &LockDefect| !defect.holds().any(|hold| hold.is_kept_by(&leaked));
    defects.extend(others.into_iter().flatten().filter(is_own_cause));
    defects.extend(polls::find(&summaries));
    defects
}
