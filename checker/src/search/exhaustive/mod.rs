//! The breadth-first search of all states of a closed program, for failures and hangs.

mod graph;
mod review;
mod view_bound;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::bounds::{
    EARLY_SAMPLES, FALLBACK_WORK_PER_STATE, FIRST_SAMPLING, SAMPLING_SHARE, UNREDUCED_STATES,
};
use crate::search::conclusion::Signature;
use crate::search::sampling::Sampler;
use crate::semantics::transition::World;
use crate::space::{Batch, Breadth, Expansion, Space, StateId, Target};
use crate::{Bound, Checker, Interleaving, Limits, Outcome, Scenario};
use graph::Graph;

/// The states of one batch, and the most batches that are expanded at once. Neither depends on the
/// number of threads, so the result does not.
const BATCH: usize = 256;
const BATCHES: usize = 16;

/// Effort is the steps made, and one for this many states, since most of those come from the cache.
const STATES_PER_STEP: u64 = 8;

struct Search<'a> {
    checker: &'a Checker<'a>,
    space: Space<'a>,
    graph: Graph,
    expansion: Expansion,
    reported: FxHashSet<Signature>,
    /// The places of waits that have been probed in states that a bound has made final.
    probed: FxHashSet<Vec<u32>>,
    sampler: Sampler,
    /// The steps that samples have made, and the effort at which the next are due.
    sampled: u64,
    next_sampling: u64,
    /// The states before this one have been looked at for a run that has come to its end.
    reviewed: StateId,
    outcome: Outcome,
}

pub(crate) fn run(checker: &Checker, scenario: &Scenario) -> Outcome {
    let takes_turns = scenario.limits.view_switches.is_some() && !scenario.finds_all;
    let early = takes_turns.then(|| view_bound::run_in_turns(checker, scenario));
    let is_check = scenario.limits.work == u64::MAX;
    let outcome = (early.flatten()).unwrap_or_else(|| search(checker, scenario, is_check));
    let wants_more = scenario.finds_all || outcome.defects.is_empty();
    if !(is_check
        && wants_more
        && scenario.uses_ample_sets
        && outcome.bound == Some(Bound::Messages))
    {
        return outcome;
    }
    // A writer that always goes first fills its variable before the others have had their turn.
    let unreduced = Scenario {
        uses_ample_sets: false,
        limits: Limits {
            states: scenario.limits.states.min(UNREDUCED_STATES),
            ..scenario.limits
        },
        ..scenario.clone()
    };
    let second = search(checker, &unreduced, false);
    match second.defects.len() > outcome.defects.len() {
        true => second,
        false => outcome,
    }
}

fn search(checker: &Checker, scenario: &Scenario, may_scout: bool) -> Outcome {
    let mut search = Search {
        checker,
        space: Space::new(World::new(&checker.prepared, scenario)),
        graph: Graph::default(),
        expansion: Expansion::default(),
        reported: FxHashSet::default(),
        probed: FxHashSet::default(),
        sampler: Sampler::default(),
        sampled: 0,
        next_sampling: FIRST_SAMPLING,
        reviewed: 0,
        outcome: Outcome::default(),
    };
    search.space.world.is_declining = scenario.is_weak()
        && scenario.has_only_threads()
        && scenario.uses_ample_sets
        && scenario.interleaving == Interleaving::Reduced
        && !scenario.has_replica_set();
    let cut = loop {
        let was_declining = search.space.world.is_declining;
        let cut = search.pass();
        let is_final = !search.space.is_stale() && search.space.world.is_declining == was_declining;
        if search.is_over() || cut.is_some() || is_final {
            break cut;
        }
    };
    if cut.is_some() && search.outcome.defects.is_empty() && may_scout {
        search.scout();
    }
    search.outcome.has_stopped_early = search.is_over();
    let Search {
        mut space,
        mut outcome,
        ..
    } = search;
    outcome.states = space.len();
    outcome.spent = cut.is_some();
    space.world.machine.bound = cut.or(space.world.machine.bound);
    space.world.conclude(outcome)
}

impl Search<'_> {
    fn is_over(&self) -> bool {
        !self.space.world.scenario.finds_all
            && self
                .outcome
                .defects
                .iter()
                .any(|defect| !defect.approximate)
    }

    /// Gives the bound that has ended it, if one has.
    fn pass(&mut self) -> Option<Bound> {
        self.graph = Graph::new(self.space.begin_pass());
        self.reviewed = 0;
        let (mut first, is_declining) = (0, self.space.world.is_declining);
        let (cut, ends) = loop {
            let cut = self.explore();
            if self.is_over() || self.space.is_pass_over() && cut.is_none() {
                return None;
            }
            // The cycle proviso: no part that a run never leaves may put a process off throughout.
            // A run can leave most cycles by declining, and so there it holds for all of them.
            let parts = match is_declining {
                true => Vec::from_iter(self.graph.cycles(first).into_iter().map(|cycle| cycle.0)),
                false => self.graph.ends(first),
            };
            let is_partial = |part: &&Vec<StateId>| !part.iter().any(|id| self.graph.is_full(*id));
            let partial: Vec<StateId> = parts
                .iter()
                .filter(is_partial)
                .map(|part| part[0])
                .collect();
            if cut.is_some() || partial.is_empty() {
                break (cut, (first == 0 && !is_declining).then_some(parts));
            }
            first = self.space.len() as StateId;
            for id in partial {
                self.expand(id, Breadth::Full);
            }
        };
        if cut.is_some() || !self.space.is_stale() {
            for end in ends.unwrap_or_else(|| self.graph.ends(0)) {
                if self.graph.is_cycle(&end) && !self.is_over() {
                    self.review_end(&end, cut.is_none());
                }
            }
            if is_declining && cut.is_none() && !self.is_over() && self.review_cycles() {
                self.space.world.is_declining = false;
            }
        }
        cut
    }

    fn explore(&mut self) -> Option<Bound> {
        let mut batches: Vec<Batch> = Vec::new();
        while !self.is_over() && !self.space.is_pass_over() {
            let (next, known) = (self.graph.expanded(), self.space.len());
            if next == known {
                break;
            }
            if let Some(bound) = self.space.bound(known, self.graph.size_in_bytes()) {
                return Some(bound);
            }
            match ((known - next) / BATCH).min(BATCHES) {
                count @ 1.. if !self.space.world.scenario.is_weak() => {
                    batches.resize_with(count.max(batches.len()), Batch::default);
                    self.expand_batches(&mut batches[..count]);
                }
                _ => self.expand(next as StateId, Breadth::Ample),
            }
            self.review_terminal_states();
            self.sample_if_due();
            self.checker.report_progress(next, self.graph.expanded());
        }
        None
    }

    fn sample_if_due(&mut self) {
        let (states, world) = (self.space.len() as u64, &mut self.space.world);
        let (scenario, before) = (world.scenario, world.steps_made);
        let effort = before - self.sampled + states / STATES_PER_STEP;
        // Time and replica sets are followed only here, and a complete search does not hurry for a defect.
        let is_useful = !scenario.is_timed && !scenario.has_replica_set() && !scenario.finds_all;
        if effort < self.next_sampling || !is_useful || !self.outcome.defects.is_empty() {
            return;
        }
        let steps = (2 * effort)
            .min(EARLY_SAMPLES.saturating_sub(self.sampled))
            .max(effort / SAMPLING_SHARE);
        let (bound, was_declining) = (world.machine.bound, std::mem::take(&mut world.is_declining));
        let defects = self.sampler.sample(world, steps as usize);
        (world.machine.bound, world.is_declining) = (bound, was_declining);
        self.sampled += world.steps_made - before;
        self.next_sampling = 2 * effort;
        self.outcome.defects.extend(defects);
        self.space.end_pass_if_outdated();
    }

    fn expand_batches(&mut self, batches: &mut [Batch]) {
        let (reader, first) = (self.space.reader(), self.graph.expanded());
        batches
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, batch)| {
                let start = first + index * BATCH;
                reader.expand(start as StateId..(start + BATCH) as StateId, batch);
            });
        let limit = self.space.world.scenario.limits.states;
        for batch in batches {
            for state in &batch.states {
                let id = self.graph.expanded() as StateId;
                if self.space.len() >= limit {
                    return;
                }
                let Some((targets, is_full)) = state.clone() else {
                    self.expand(id, Breadth::Ample);
                    continue;
                };
                let targets = batch.targets[targets].iter().map(|target| match target {
                    Target::Known(id) => *id,
                    Target::New(hash, bytes) => {
                        self.space.insert(&batch.bytes[bytes.clone()], *hash)
                    }
                });
                self.graph.set_edges(id, targets, is_full);
            }
        }
    }

    fn expand(&mut self, id: StateId, breadth: Breadth) {
        self.space.expand(id, breadth, &mut self.expansion);
        let Expansion {
            needs_review,
            may_expire,
            ..
        } = self.expansion;
        if (needs_review || may_expire) && self.review(id, may_expire) {
            self.space.expire(id, &mut self.expansion.edges);
        }
        let targets = self.expansion.edges.iter().map(|edge| edge.target);
        self.graph.set_edges(id, targets, self.expansion.is_full);
        if self.space.world.is_declining {
            self.graph.set_active(id, self.expansion.active);
        }
    }

    fn scout(&mut self) {
        let scenario = self.space.world.scenario;
        let work = FALLBACK_WORK_PER_STATE * (scenario.limits.states as u64).min(1_000_000);
        let scenario = Scenario {
            limits: Limits {
                work,
                ..scenario.limits
            },
            is_exhaustive: false,
            ..scenario.clone()
        };
        let found = self.checker.run(&scenario);
        self.outcome.defects.extend(found.defects);
    }
}
