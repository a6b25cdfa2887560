//! What every search does with its findings, and at its end.

use deadlock_model::{Imprecision, Site};

use crate::diagnosis::violations::Violation;
use crate::semantics::state::State;
use crate::semantics::transition::World;
use crate::{Bound, DefectKind, Outcome, witness};

/// Defects with the same signature are reported once.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    kind: DefectKind,
    /// For each process, its innermost calls in user code.
    places: Vec<Vec<Site>>,
    is_approximate: bool,
}

impl World<'_> {
    pub fn signature(&self, state: &State, violation: &Violation) -> Signature {
        let chain = |member: &(u32, _)| witness::user_chain(self, state, member.0);
        let mut places: Vec<Vec<Site>> = violation.members.iter().map(chain).collect();
        for chain in &mut places {
            chain.drain(..chain.len().saturating_sub(2));
        }
        places.sort_unstable();
        places.dedup();
        Signature {
            kind: violation.kind,
            places,
            is_approximate: state.effort.approximate,
        }
    }

    /// The state is among some that a run never leaves.
    pub fn note_endless(&self, state: &State, outcome: &mut Outcome) {
        if !self.policies().is_open && self.scenario.operations.is_empty() {
            let chain = |slot| witness::user_chain(self, state, slot);
            outcome.endless.extend(state.slots().map(chain));
        }
    }

    /// Adds to the outcome what the steps themselves have shown.
    pub fn conclude(&mut self, mut outcome: Outcome) -> Outcome {
        (outcome.work, outcome.questions) = (self.machine.work, self.machine.questions);
        if self.machine.heap.has_overflowed {
            self.machine.hit(Bound::Computation);
        }
        let is_cut = self.machine.is_overdrawn();
        outcome.bound = is_cut.then_some(Bound::States).or(self.machine.bound);
        outcome.interrupted |= is_cut;
        outcome.spent |= is_cut;
        outcome.results = witness::results(self);
        // A guess loses no run, so it matters only where a defect is in doubt.
        let has_doubt = outcome.defects.iter().any(|defect| defect.approximate);
        let imprecisions = self.machine.imprecisions.iter().copied();
        outcome.imprecisions = imprecisions
            .filter(|imprecision| has_doubt || imprecision.1 != Imprecision::Guess)
            .collect();
        outcome.unknown_calls = self.machine.unknown_calls.clone();
        if self.policies().shares_memory {
            let names = (self.exceptions.iter())
                .filter_map(|exception| self.machine.heap.as_atom(*exception));
            outcome.exceptions = names.collect();
            outcome.exceptions.sort_unstable();
            outcome.rows = witness::rows(self);
        }
        outcome
    }
}
