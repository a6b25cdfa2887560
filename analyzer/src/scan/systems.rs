//! Searches each declared system whole. A project may have hundreds that share most of their code,
//! so they share one budget, and what some leave over goes to those that were cut short.

use std::cmp::Reverse;

use deadlock_checker::{Bound, Checker, Outcome, Scenario};
use deadlock_synch_graph::{Candidate, ClassId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::bounds;
use super::plan::Planner;
use super::progress::Counter;
use super::verdicts::{Ending, Searched, bound_reason};
use crate::Dismissal;
use crate::results::coverage;
use crate::results::sources::Sources;

/// Building the graph is paid from it first, with at most two thirds.
const BUDGET: u64 = 2_000_000;
const WORK_PER_EVALUATION: u64 = 10;
/// The least that a system gets, which is about what it takes to start a whole program.
const LEAST_WORK: u64 = 20_000;
/// What it costs to plan a search.
const PLANNING_WORK: u64 = 1_000;
/// A search that runs again starts over, so it must get much further.
const GROWTH: u64 = 4;

struct Inquiry {
    system: usize,
    candidates: Vec<usize>,
    /// Higher if it has a wait that no smaller system has.
    weight: u64,
    /// `None` if the budget did not reach to this system.
    search: Option<(Scenario, Outcome)>,
    /// The work that its latest search was given.
    granted: u64,
}

impl Inquiry {
    fn next_grant(&self, share: u64) -> Option<u64> {
        let grant = (share * self.weight).max(GROWTH * self.granted).min(BUDGET);
        let is_cut_short = |own: &Outcome| own.bound == Some(Bound::States) && own.spent;
        let is_open = self.search.as_ref().is_none_or(|own| is_cut_short(&own.1));
        (is_open && grant >= 2 * self.granted).then_some(grant)
    }
}

pub(super) struct Systems<'a> {
    pub planner: &'a Planner<'a>,
    pub checker: &'a Checker<'a>,
    pub sources: &'a Sources<'a>,
    pub candidates: &'a [Candidate],
}

impl Systems<'_> {
    /// Each result has the scenario of its one outcome, if it has that.
    pub fn settle(&self, counter: &Counter) -> Vec<(Searched, Option<Scenario>)> {
        let mut inquiries = self.inquiries();
        counter.expect(inquiries.len());
        let flow_work = self.planner.graph.evaluations as u64 * WORK_PER_EVALUATION;
        let mut left = BUDGET - flow_work.min(BUDGET * 2 / 3);
        if self.planner.settings.max_states.is_some() {
            let all = inquiries.par_iter_mut().with_max_len(1);
            all.for_each(|own| _ = self.advance(own, BUDGET, counter));
        } else {
            while !counter.is_stopped() {
                let round = next_round(&mut inquiries, left);
                if round.is_empty() {
                    break;
                }
                let spent: u64 = round
                    .into_par_iter()
                    .with_max_len(1)
                    .map(|(own, work)| self.advance(own, work, counter))
                    .sum();
                left = left.saturating_sub(spent);
            }
        }
        let result = |inquiry: Inquiry| {
            let (scenario, outcome) = inquiry.search.unzip();
            let ending = |index: &usize| {
                (
                    *index,
                    self.ending(&self.candidates[*index], outcome.as_ref()),
                )
            };
            let endings = inquiry.candidates.iter().map(ending).collect();
            let outcomes = outcome.into_iter().collect();
            (
                Searched {
                    outcomes,
                    endings,
                    unreached: Vec::new(),
                },
                scenario,
            )
        };
        inquiries.into_iter().map(result).collect()
    }

    /// The smallest first, since a budget that cannot pay for all gets most from those.
    fn inquiries(&self) -> Vec<Inquiry> {
        let graph = self.planner.graph;
        let inquiry = |system| Inquiry {
            system,
            candidates: Vec::new(),
            weight: 1,
            search: None,
            granted: 0,
        };
        let mut inquiries = Vec::from_iter((0..graph.program.systems.len()).map(inquiry));
        let mut sizes = vec![0; inquiries.len()];
        for class in graph.class_ids().map(|own| graph.class(own)) {
            (class.system.iter()).for_each(|own| sizes[*own] += class.points.len());
        }
        for (index, candidate) in self.candidates.iter().enumerate() {
            if let Some(system) = graph.class(candidate.classes[0]).system {
                inquiries[system].candidates.push(index);
            }
        }
        inquiries.retain(|own| !own.candidates.is_empty());
        inquiries.sort_by_key(|own| sizes[own.system]);
        // Many main programs share one library, and one that adds no wait to it has little to show.
        let mut known = FxHashSet::default();
        for inquiry in &mut inquiries {
            let waits = (inquiry.candidates.iter()).flat_map(|own| self.candidates[*own].points());
            let before = known.len();
            known.extend(waits.map(|own| graph.point(own).blame));
            if known.len() > before {
                inquiry.weight = 3;
            }
        }
        inquiries
    }

    /// Gives the work that it took.
    fn advance(&self, inquiry: &mut Inquiry, work: u64, counter: &Counter) -> u64 {
        if counter.is_stopped() {
            return 0;
        }
        let is_first = inquiry.search.is_none();
        let earlier = inquiry.search.take().map(|own| own.0);
        let mut scenario = earlier.unwrap_or_else(|| self.planner.system_scenario(inquiry.system));
        let limits = &mut scenario.limits;
        (limits.states, limits.work) = bounds::granted(self.planner.settings, work);
        limits.patience = limits.states;
        let outcome = self.checker.run(&scenario);
        let spent = PLANNING_WORK + outcome.work;
        (inquiry.search, inquiry.granted) = (Some((scenario, outcome)), work);
        if is_first {
            counter.tick();
        }
        spent
    }

    fn ending(&self, candidate: &Candidate, outcome: Option<&Outcome>) -> Ending {
        let Some(outcome) = outcome else {
            return Ending::Unexamined;
        };
        let is_seen = self.is_seen(candidate, outcome);
        let is_understood = || {
            self.planner.graph.program.gaps.is_empty()
                && coverage::lapses(self.sources, outcome).is_empty()
        };
        match outcome.bound {
            _ if self.planner.settings.max_states.is_some() && outcome.spent => Ending::Undecided,
            _ if outcome.interrupted && (candidate.is_cycle() || !is_seen) => Ending::Unexamined,
            Some(bound) => Ending::not_found(format!(
                "No run hangs here, but the search is not complete: {}.",
                bound_reason(bound)
            )),
            None if !is_seen => Ending::not_found("No run of the search gets to this wait."),
            None if !is_understood() => {
                Ending::not_found("No run hangs here, but some of the source was not understood.")
            }
            None => Ending::Dismissed(
                Dismissal::Refuted,
                "A complete search found no run that hangs here.".into(),
            ),
        }
    }

    /// Whether some run got each waiter to a wait on the next.
    fn is_seen(&self, candidate: &Candidate, outcome: &Outcome) -> bool {
        let graph = self.planner.graph;
        let origin =
            |class: Option<&ClassId>| graph.class(*class.unwrap_or(&candidate.classes[0])).site();
        candidate.waits.iter().enumerate().all(|(index, wait)| {
            let (own, next) = (
                origin(candidate.classes.get(index)),
                origin(candidate.classes.get(index + 1)),
            );
            outcome.waits.iter().any(|seen| {
                wait.points
                    .iter()
                    .any(|id| graph.point(*id).blame == seen.place)
                    && (!candidate.is_cycle()
                        || (seen.waiter == own && seen.target.is_none_or(|_| seen.target == next)))
            })
        })
    }
}

/// The inquiries to run next with their grants, the most promising first while the budget lasts.
fn next_round(inquiries: &mut [Inquiry], mut left: u64) -> Vec<(&mut Inquiry, u64)> {
    let open = inquiries
        .iter_mut()
        .filter(|own| own.next_grant(LEAST_WORK).is_some());
    let mut open: Vec<&mut Inquiry> = open.collect();
    let weights: u64 = open.iter().map(|own| own.weight).sum();
    let share = (left / weights.max(1)).max(LEAST_WORK);
    open.sort_by_key(|own| (own.granted / own.weight, Reverse(own.weight)));
    open.into_iter()
        .filter_map(|inquiry| {
            let grant = inquiry.next_grant(share)?;
            left = left.checked_sub(grant)?;
            Some((inquiry, grant))
        })
        .collect()
}
