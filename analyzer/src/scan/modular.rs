//! Tries modular searches on a candidate that searches from start-up have not settled, or that
//! needs two nodes.

use deadlock_checker::{Assumption, Defect, DefectKind, Guess, Outcome};
use deadlock_synch_graph::{Candidate, Step};
use rustc_hash::FxHashMap;

use super::bounds::ROUNDS;
use super::plan::{Topic, Variant};
use super::verdicts::{Ending, Searched, confirms};
use super::witnesses::Prover;
use crate::Dismissal;

/// A self-call that may be a cycle between two nodes, of which one was taken for the other.
fn is_doubtful(defect: &Defect) -> bool {
    let is_stated = |guess: &Guess| matches!(guess, Guess::Assumed(Assumption::Stated(_)));
    defect.kind == DefectKind::SelfWait && defect.guesses.iter().any(is_stated)
}

/// For each wait that modular searches of one topic have missed, how many have. Its key has what
/// sets the wait off, whether there are two nodes, and whether the ring begins with it.
pub(super) type Misses = FxHashMap<((Step, Option<Step>), bool, bool), usize>;

impl Prover<'_> {
    pub(super) fn settle_modularly(&self, topic: &Topic) -> Searched {
        let (mut searched, mut misses) = (Searched::default(), Misses::default());
        for &index in &topic.candidates {
            let ending = Ending::not_found(
                "No hang was found. This kind of suspicion is searched only in part.",
            );
            let ending = self.follow_up(
                &self.candidates[index],
                ending,
                false,
                &mut searched.outcomes,
                &mut misses,
            );
            searched.endings.push((index, ending));
        }
        searched
    }

    /// `is_followed` says that the searches so far had all processes, and lost none of them.
    pub(super) fn follow_up(
        &self,
        candidate: &Candidate,
        mut ending: Ending,
        is_followed: bool,
        all: &mut Vec<Outcome>,
        misses: &mut Misses,
    ) -> Ending {
        let is_own = |defect: &Defect| {
            !defect.approximate && confirms(self.planner.graph, defect, candidate)
        };
        let found = Vec::from_iter(
            all.iter()
                .flat_map(|outcome| &outcome.defects)
                .filter(|defect| is_own(defect)),
        );
        if !found.iter().copied().all(is_doubtful) || self.planner.objection(candidate).is_some() {
            return ending;
        }
        let crosses = candidate.is_cycle() && self.planner.may_cross_nodes(candidate);
        let is_refuted = matches!(ending, Ending::Dismissed(Dismissal::Refuted, _));
        let is_settled = !found.is_empty() || is_refuted || is_followed;
        for (has_peer, _) in [(false, !is_settled), (true, crosses)]
            .into_iter()
            .filter(|pair| pair.1)
        {
            let outcome = self.search_modularly(candidate, has_peer, &is_own, misses);
            if matches!(ending, Ending::Unstarted) && outcome.met != 0 {
                ending = Ending::not_found(
                    "No run gets through start-up, and none that skips it hangs here.",
                );
            }
            let is_confirmed = !outcome.defects.is_empty();
            if is_confirmed {
                (all.iter_mut())
                    .for_each(|outcome| outcome.defects.retain(|defect| !is_own(defect)));
            }
            all.push(outcome);
            if is_confirmed {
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
        misses: &mut Misses,
    ) -> Outcome {
        let (count, mut last) = (candidate.waits.len(), Outcome::default());
        for first in 0..count {
            let key = |index| {
                (
                    self.prerequisite(candidate, index),
                    has_peer,
                    index == first,
                )
            };
            let (keys, mut is_closed_ring) = (Vec::from_iter((0..count).map(key)), true);
            let mut missed = None;
            loop {
                let rounds =
                    Vec::from_iter(keys.iter().map(|key| misses.get(key).copied().unwrap_or(0)));
                if rounds.iter().any(|round| *round >= ROUNDS) {
                    break;
                }
                let variant = Variant {
                    has_peer,
                    first,
                    rounds,
                };
                if let Some(modular) = self.planner.modular(candidate, &variant) {
                    is_closed_ring = modular.is_closed_ring;
                    let (scenario, goal) = (&modular.scenario, &modular.goal);
                    let mut outcome = self.searcher.searches(scenario).seek(goal);
                    // Any other defect may be an artefact of the code that was left out.
                    outcome.defects.retain(|defect| {
                        is_own(defect) && modular.allows(defect) && !is_doubtful(defect)
                    });
                    outcome.states += last.states;
                    outcome.work += last.work;
                    last = outcome;
                    if !last.defects.is_empty() {
                        return last;
                    }
                    // A wait is not to blame if the one that sets it off was missed too.
                    let is_missed = |number: &usize| *number < 64 && last.met & 1 << number == 0;
                    let is_behind = |number: &usize| {
                        self.prerequisite(candidate, *number).1.is_some()
                            && is_missed(&((number + count - 1) % count))
                    };
                    missed = (first..first + count)
                        .map(|index| index % count)
                        .filter(is_missed)
                        .min_by_key(is_behind);
                }
                let Some(missed) = missed else { break };
                *misses.entry(keys[missed]).or_default() += 1;
            }
            if !is_closed_ring {
                break;
            }
        }
        last
    }
}
