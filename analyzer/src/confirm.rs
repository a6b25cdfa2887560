//! Runs the searches of a scan within one budget. Each gets a share by its promise, and what some
//! leave over goes to those that were cut short. Work is counted in steps, never in time.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use deadlock_checker::{
    Bound, Call, Checker, Defect, Interleaving, Limits, Outcome, Place, Scenario,
};
use deadlock_synch_graph::Candidate;
use rayon::prelude::*;

use crate::plan::{Planner, Promise, Topic};

/// Value flow is paid from it first, with at most half.
const SCAN_WORK: u64 = 8_000_000;
const WORK_PER_EVALUATION: u64 = 10;
/// The least that a topic of weight one gets, which is about what it takes to start a server.
const LEAST_WORK: u64 = 6_000;
/// Declared systems are parsed twice as fast. Their graph is paid first, with at most two thirds.
const SYSTEMS_WORK: u64 = 2_000_000;
/// The same least share for a system, whose start-up is that of a whole program.
const LEAST_SYSTEM_WORK: u64 = 20_000;
/// What it costs to plan a topic's searches.
const PLANNING_WORK: u64 = 1_000;
/// A search that runs again starts over, so it must get much further.
const GROWTH: u64 = 4;
const REFINEMENTS: usize = 2;
const REFINEMENT_WORK: u64 = 200_000;
const WORK_PER_STATE: u64 = 40;
/// The same where the user has set the number of states.
const WORK_PER_GRANTED_STATE: u64 = 400;

const GLANCE_WORK: u64 = 150_000;

#[derive(Clone, Copy, Hash)]
pub(crate) enum Budget {
    Whole,
    /// So much of so much.
    Share(u64, u64),
    /// For an answer while the user types.
    Glance,
}

pub(crate) struct Inquiry {
    pub topic: Topic,
    /// Empty if the budget did not reach to this topic.
    pub searches: Vec<(Scenario, Outcome)>,
    /// What each search was given in its latest run.
    granted: u64,
}

impl Inquiry {
    pub fn was_started(&self) -> bool {
        self.granted > 0
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.searches.iter().map(|search| &search.1)
    }

    fn weight(&self) -> u64 {
        match self.topic.promise {
            Promise::Remote | Promise::Low => 1,
            Promise::Fair => 3,
            Promise::High => 10,
        }
    }

    fn most_work(&self) -> u64 {
        match self.topic.promise {
            Promise::High => 2_000_000,
            _ if self.topic.is_whole => 2_000_000,
            Promise::Fair => 500_000,
            Promise::Low => 200_000,
            Promise::Remote => 50_000,
        }
    }

    fn next_grant(&self, share: u64) -> Option<u64> {
        let grant = (share * self.weight())
            .max(GROWTH * self.granted)
            .min(self.most_work());
        let is_open = !self.was_started() || self.outcomes().any(is_cut_short);
        (is_open && grant >= 2 * self.granted).then_some(grant)
    }
}

fn is_cut_short(outcome: &Outcome) -> bool {
    outcome.bound == Some(Bound::States) && outcome.spent
}

pub(crate) struct Confirmer<'a> {
    pub planner: Planner<'a>,
    pub checker: Checker<'a>,
    pub candidates: &'a [Candidate],
    /// Told each time that a topic has had its first run.
    pub started: &'a (dyn Fn() + Sync),
    /// Once it is set, the searches that are left are not made.
    pub stop: &'a AtomicBool,
}

impl Confirmer<'_> {
    pub fn run(&self, topics: Vec<Topic>, budget: Budget) -> Vec<Inquiry> {
        let inquiry = |topic| Inquiry {
            topic,
            searches: Vec::new(),
            granted: 0,
        };
        let mut inquiries: Vec<Inquiry> = topics.into_iter().map(inquiry).collect();
        let max_states = self.planner.settings.max_states;
        if let Some(states) = max_states.filter(|_| !matches!(budget, Budget::Glance)) {
            let work = (states as u64)
                .saturating_mul(WORK_PER_GRANTED_STATE)
                .max(LEAST_WORK);
            inquiries
                .par_iter_mut()
                .with_max_len(1)
                .for_each(|inquiry| {
                    self.advance(inquiry, work, states);
                });
            return inquiries;
        }
        let flow_work = self.planner.graph.evaluations as u64 * WORK_PER_EVALUATION;
        let (mut left, least) = match self.planner.graph.program.systems[..] {
            [] => (SCAN_WORK - flow_work.min(SCAN_WORK / 2), LEAST_WORK),
            _ => (
                SYSTEMS_WORK - flow_work.min(SYSTEMS_WORK * 2 / 3),
                LEAST_SYSTEM_WORK,
            ),
        };
        let first_runs = |promise| -> u64 {
            let promising = inquiries.iter().filter(|own| own.topic.promise >= promise);
            (promising.map(|own| own.weight() * least + PLANNING_WORK)).sum()
        };
        match budget {
            Budget::Whole => {}
            // However small the share, each topic of high promise gets a first run.
            Budget::Share(part, whole) => {
                let share = SCAN_WORK / 4 * part / whole + first_runs(Promise::High);
                let wanted = inquiries.iter().map(|own| own.weight() * 2 * least).sum();
                left = share.min(left).min(wanted);
            }
            Budget::Glance => left = first_runs(Promise::Fair).clamp(2 * least, GLANCE_WORK),
        }
        loop {
            let round = next_round(&mut inquiries, left, least);
            if round.is_empty() || self.stop.load(Ordering::Relaxed) {
                return inquiries;
            }
            let advance =
                |(inquiry, work)| self.advance(inquiry, work, (work / WORK_PER_STATE) as usize);
            left = left.saturating_sub(round.into_par_iter().with_max_len(1).map(advance).sum());
        }
    }

    /// Gives the work that it took.
    fn advance(&self, inquiry: &mut Inquiry, work: u64, states: usize) -> u64 {
        if self.stop.load(Ordering::Relaxed) {
            return 0;
        }
        let is_first = !inquiry.was_started();
        if is_first {
            let scenarios = self.planner.scenarios(&inquiry.topic, self.candidates);
            inquiry.searches = scenarios
                .into_iter()
                .map(|scenario| (scenario, Outcome::default()))
                .collect();
        }
        inquiry.granted = work;
        let mut spent = PLANNING_WORK;
        for (scenario, outcome) in inquiry
            .searches
            .iter_mut()
            .filter(|search| is_first || is_cut_short(&search.1))
        {
            let is_open = scenario.interleaving == Interleaving::Messages;
            let limits = &mut scenario.limits;
            (limits.states, limits.work) = (states, work);
            limits.patience = if is_open { states / 4 } else { states };
            *outcome = self.checker.run(scenario);
            spent += outcome.work + self.refine(scenario, outcome);
        }
        if is_first {
            (self.started)();
        }
        spent
    }

    /// Looks for a real run in place of each that went through merged values, with only the calls
    /// that it made. Gives the work that it took.
    fn refine(&self, scenario: &Scenario, outcome: &mut Outcome) -> u64 {
        let mut tried: Vec<Vec<Call>> = Vec::new();
        let (mut spent, mut found) = (0, Vec::new());
        // With shared memory the doubt comes from code that is missing, which no search can make up for.
        let is_merged = |defect: &&Defect| defect.approximate && scenario.tasking.is_none();
        for defect in outcome.defects.iter().filter(is_merged) {
            let was_made = |call: &&Call| {
                let entry = Some(Place::Entry(call.function));
                defect.schedule.iter().any(|event| event.place == entry)
            };
            let operations: Vec<Call> = scenario
                .operations
                .iter()
                .filter(was_made)
                .cloned()
                .collect();
            if tried.len() == REFINEMENTS || tried.contains(&operations) {
                continue;
            }
            tried.push(operations.clone());
            let limits = Limits {
                is_exact: true,
                width: 2 * scenario.limits.width,
                work: scenario.limits.work.max(REFINEMENT_WORK),
                states: scenario
                    .limits
                    .states
                    .max((REFINEMENT_WORK / WORK_PER_STATE) as usize),
                ..scenario.limits
            };
            let narrow = Scenario {
                operations,
                limits,
                ..scenario.clone()
            };
            let refined = self.checker.run(&narrow);
            spent += refined.work;
            found.extend(refined.defects);
        }
        outcome.defects.extend(found);
        spent
    }
}

/// The inquiries to run next with their grants, the most promising first while the budget lasts.
fn next_round(inquiries: &mut [Inquiry], mut left: u64, least: u64) -> Vec<(&mut Inquiry, u64)> {
    let mut open: Vec<&mut Inquiry> = inquiries
        .iter_mut()
        .filter(|inquiry| inquiry.next_grant(least).is_some())
        .collect();
    let weights: u64 = open.iter().map(|inquiry| inquiry.weight()).sum();
    let share = (left / weights.max(1)).max(least);
    open.sort_by_key(|inquiry| {
        (
            inquiry.granted / inquiry.weight(),
            Reverse(inquiry.topic.promise),
        )
    });
    open.into_iter()
        .filter_map(|inquiry| {
            let grant = inquiry.next_grant(share)?;
            left = left.checked_sub(grant)?;
            Some((inquiry, grant))
        })
        .collect()
}
