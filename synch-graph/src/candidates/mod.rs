//! The waits that might never end: cycles of wait sites, and waits that have a cause to starve.

mod cycles;
mod refutation;
mod sites;
mod starvation;

use crate::{ClassId, PointId, SynchGraph};
pub use refutation::Reason;
pub use sites::Suspect;
pub use starvation::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateKind {
    /// With one class, a self-call or a cycle between its instances.
    Cycle,
    Starvation(Cause),
}

#[derive(Debug)]
pub struct Candidate {
    pub kind: CandidateKind,
    /// In the order of the cycle. For starvation, the waiter and then those that it waits for.
    pub classes: Vec<ClassId>,
    /// For each class that waits, its wait on the next.
    pub waits: Vec<Suspect>,
}

/// A candidate that needs no search.
#[derive(Debug)]
pub struct Pruned {
    pub candidate: Candidate,
    pub reason: Reason,
    /// The argument rests on no value that was lost.
    pub is_certain: bool,
}

#[derive(Debug, Default)]
pub struct Candidates {
    pub open: Vec<Candidate>,
    pub pruned: Vec<Pruned>,
}

impl Candidate {
    pub fn is_cycle(&self) -> bool {
        self.kind == CandidateKind::Cycle
    }

    /// Whether its wait is a request that the server may take and never answer.
    pub fn is_about_reply(&self) -> bool {
        matches!(self.kind, CandidateKind::Starvation(cause) if cause.is_about_reply())
    }

    pub fn points(&self) -> impl Iterator<Item = PointId> {
        self.waits
            .iter()
            .flat_map(|suspect| &suspect.points)
            .copied()
    }
}

impl SynchGraph<'_> {
    /// Without `prunes`, nothing is refuted before a search.
    pub fn candidates(&self, prunes: bool) -> Candidates {
        let mut candidates = Candidates::default();
        self.add_cycles(&mut candidates, prunes);
        self.add_starvation(&mut candidates, prunes);
        candidates
    }
}
