//! What became of a claim, and the run that refutes it.

use deadlock_checker as checker;
pub use deadlock_checker::{Ending, Premise};

use crate::results::defects;
use crate::results::sources::Sources;
use crate::{Claim, Participant, Queues, Step};

#[derive(Clone, Debug)]
pub struct ClaimResult {
    pub claim: Claim,
    pub queues: Queues,
    /// Set if the verdict is [`crate::CheckVerdict::Violated`].
    pub counterexample: Option<Counterexample>,
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    /// One that has a wait never gets past it, or under a proof rule is at it in the last state.
    pub participants: Vec<Participant>,
    pub schedule: Vec<Step>,
    pub ending: Ending,
    /// The atoms that keep their truth throughout the loop, or else all as the last state has them.
    pub truths: Vec<(String, bool)>,
    /// The premise that fails, if the claim is about a proof rule.
    pub premise: Option<Premise>,
}

impl Counterexample {
    pub(crate) fn new(
        sources: &Sources,
        run: checker::Counterexample,
        premise: Option<Premise>,
    ) -> Self {
        Self {
            participants: defects::participants(sources, &run.actors),
            schedule: defects::steps(sources, &run.schedule),
            ending: run.ending,
            truths: run.truths,
            premise,
        }
    }

    /// The steps that lead there, and those of the loop or of the transition at fault.
    pub fn parts(&self) -> (&[Step], &[Step]) {
        match self.ending {
            Ending::Loop(start) | Ending::Step(start) => self.schedule.split_at(start),
            Ending::Prefix | Ending::State => (&self.schedule, &[]),
        }
    }
}
