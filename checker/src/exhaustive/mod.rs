//! The breadth-first search of all states of a closed program, for failures and hangs.

mod graph;
mod review;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::conclusion::Signature;
use crate::space::{Batch, Breadth, Expansion, Space, StateId, Target};
use crate::transition::World;
use crate::{Bound, Checker, DefectKind, Limits, Outcome, Scenario};
use graph::Graph;

/// The states of one batch, and the most batches that are expanded at once. Neither depends on the
/// number of threads, so the result does not.
const BATCH: usize = 256;
const BATCHES: usize = 16;

/// A guided search finds deep defects long before this one gets to them. A short one is made once
/// there are this many states, and a longer one if a bound leaves nothing found.
const SCOUT_AFTER: usize = 250_000;
const SHORT_SCOUTING: u64 = 1_000_000;
const LONG_SCOUTING: u64 = 30_000_000;

struct Search<'a> {
    checker: &'a Checker<'a>,
    space: Space<'a>,
    graph: Graph,
    expansion: Expansion,
    reported: FxHashSet<Signature>,
    /// The places of waits that have been probed in states that a bound has made final.
    probed: FxHashSet<Vec<u32>>,
    has_scouted: bool,
    outcome: Outcome,
}

pub(crate) fn run(checker: &Checker, scenario: &Scenario) -> Outcome {
    let mut search = Search {
        checker,
        space: Space::new(World::new(checker, scenario)),
        graph: Graph::default(),
        expansion: Expansion::default(),
        reported: FxHashSet::default(),
        probed: FxHashSet::default(),
        has_scouted: false,
        outcome: Outcome::default(),
    };
    let cut = loop {
        let cut = search.pass();
        if search.has_failed() || cut.is_some() || !search.space.is_stale() {
            break cut;
        }
    };
    if cut.is_some() && search.outcome.defects.is_empty() {
        search.scout(LONG_SCOUTING);
    }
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
    fn has_failed(&self) -> bool {
        let mut defects = self.outcome.defects.iter();
        defects.any(|defect| defect.kind == DefectKind::Failure && !defect.approximate)
    }

    /// Gives the bound that has ended it, if one has.
    fn pass(&mut self) -> Option<Bound> {
        self.graph = Graph::new(self.space.begin_pass());
        let mut first = 0;
        let (cut, ends) = loop {
            let cut = self.explore();
            if self.has_failed() || self.space.is_pass_over() && cut.is_none() {
                return None;
            }
            let ends = self.graph.ends(first);
            // The cycle proviso: no part that a run never leaves may put a process off throughout.
            let is_partial = |end: &&Vec<StateId>| !end.iter().any(|id| self.graph.is_full(*id));
            let partial: Vec<StateId> = ends.iter().filter(is_partial).map(|own| own[0]).collect();
            if cut.is_some() || partial.is_empty() {
                break (cut, (first == 0).then_some(ends));
            }
            first = self.space.len() as StateId;
            for id in partial {
                self.expand(id, Breadth::Full);
            }
        };
        if cut.is_some() || !self.space.is_stale() {
            for end in ends.unwrap_or_else(|| self.graph.ends(0)) {
                self.review_end(&end, cut.is_none());
            }
        }
        cut
    }

    fn explore(&mut self) -> Option<Bound> {
        let mut batches: Vec<Batch> = Vec::new();
        while !self.has_failed() && !self.space.is_pass_over() {
            let (next, known) = (self.graph.expanded(), self.space.len());
            if next == known {
                break;
            }
            if let Some(bound) = self.space.bound(known, self.graph.size_in_bytes()) {
                return Some(bound);
            }
            if known >= SCOUT_AFTER && !std::mem::replace(&mut self.has_scouted, true) {
                self.scout(SHORT_SCOUTING);
            }
            match ((known - next) / BATCH).min(BATCHES) {
                0 => self.expand(next as StateId, Breadth::Ample),
                count => {
                    batches.resize_with(count.max(batches.len()), Batch::default);
                    self.expand_batches(&mut batches[..count]);
                }
            }
            self.checker.report_progress(next, self.graph.expanded());
        }
        None
    }

    fn expand_batches(&mut self, batches: &mut [Batch]) {
        let (reader, first) = (self.space.reader(), self.graph.expanded());
        batches.par_iter_mut().enumerate().for_each(|(index, own)| {
            let start = first + index * BATCH;
            reader.expand(start as StateId..(start + BATCH) as StateId, own);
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
    }

    fn scout(&mut self, work: u64) {
        let scenario = self.space.world.scenario;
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
