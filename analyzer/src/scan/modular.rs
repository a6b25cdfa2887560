//! Tries modular searches on a candidate that searches from start-up have not settled, or that
//! needs two nodes.

use deadlock_checker::{Assumption, Defect, DefectKind, Guess, Outcome};
use deadlock_synch_graph::Candidate;

use super::bounds::ROUNDS;
use super::plan::{Topic, Variant};
use super::verdicts::{Ending, Searched, confirms};
use super::witnesses::Prover;
use crate::Dismissal;

/// A self-call that may be a cycle between two nodes, of which one was taken for the other.
fn is_doubtful(defect: &Defect) -> bool {
    let is_stated = |own: &Guess| matches!(own, Guess::Assumed(Assumption::Stated(_)));
    defect.kind == DefectKind::SelfWait && defect.guesses.iter().any(is_stated)
}

impl Prover<'_> {
    pub(super) fn settle_modularly(&self, topic: &Topic) -> Searched {
        let mut searched = Searched::default();
        for &index in &topic.candidates {
            let ending = Ending::not_found(
                "The cycle needs a callee that is only guessed, and no search got through it.",
            );
            let ending = self.follow_up(
                &self.candidates[index],
                ending,
                false,
                &mut searched.outcomes,
            );
            searched.endings.push((index, ending));
        }
        searched
    }

    /// `is_followed` says that the searches so far had all processes, and lost none of them.
    pub(super) fn follow_up(
        &self,
        candidate: &Candidate,
        ending: Ending,
        is_followed: bool,
        all: &mut Vec<Outcome>,
    ) -> Ending {
        let is_own =
            |own: &Defect| !own.approximate && confirms(self.planner.graph, own, candidate);
        let found = Vec::from_iter(
            all.iter()
                .flat_map(|own| &own.defects)
                .filter(|own| is_own(own)),
        );
        if !found.iter().copied().all(is_doubtful)
            || self.planner.settings.max_states.is_some()
            || self.planner.objection(candidate).is_some()
        {
            return ending;
        }
        let crosses = candidate.is_cycle() && self.planner.may_cross_nodes(candidate);
        let is_refuted = matches!(ending, Ending::Dismissed(Dismissal::Refuted, _));
        let is_settled = !found.is_empty() || is_refuted || is_followed;
        for (has_peer, _) in [(false, !is_settled), (true, crosses)]
            .into_iter()
            .filter(|own| own.1)
        {
            let outcome = self.search_modularly(candidate, has_peer, &is_own);
            let is_sure = !outcome.defects.iter().all(is_doubtful);
            if !outcome.defects.is_empty() {
                (all.iter_mut()).for_each(|own| own.defects.retain(|own| !is_own(own)));
            }
            all.push(outcome);
            if is_sure {
                break;
            }
        }
        match is_refuted && crosses {
            true => Ending::not_found(
                "No run hangs here on one node, and two were searched only in part.",
            ),
            false => ending,
        }
    }

    /// Each search that misses a wait is followed by one that takes other ways there.
    fn search_modularly(
        &self,
        candidate: &Candidate,
        has_peer: bool,
        is_own: &dyn Fn(&Defect) -> bool,
    ) -> Outcome {
        let (count, mut last) = (candidate.waits.len(), Outcome::default());
        for first in 0..count {
            let mut variant = Variant {
                has_peer,
                first,
                rounds: vec![0; count],
            };
            let (mut is_closed_ring, mut missed) = (false, None::<usize>);
            for round in 0..ROUNDS {
                match missed {
                    Some(wait) => variant.rounds[wait] += 1,
                    None if round > 0 => break,
                    None => {}
                }
                let Some(modular) = self.planner.modular(candidate, &variant) else {
                    continue;
                };
                is_closed_ring = modular.is_closed_ring;
                let (scenario, goal) = (&modular.scenario, &modular.goal);
                let mut outcome = self.checker.explorer(scenario).seek(goal);
                // Without the code that was left out, any other defect may be none.
                outcome
                    .defects
                    .retain(|own| is_own(own) && modular.allows(own));
                (outcome.states, outcome.work) =
                    (outcome.states + last.states, outcome.work + last.work);
                last = outcome;
                if !last.defects.is_empty() {
                    return last;
                }
                let mut waits = (first..first + count).map(|own| own % count);
                missed = waits.find(|own| *own < 64 && last.met & 1 << own == 0);
            }
            if !is_closed_ring {
                break;
            }
        }
        last
    }
}
