//! Searches all candidates of value flow: first the shortest cycles, then those that they have hidden.

use deadlock_synch_graph::{Candidate, Candidates, PointId};
use rayon::prelude::*;

use super::focus::Focus;
use super::plan::Planner;
use super::progress::Counter;
use super::search_cache::Searcher;
use super::verdicts::Searched;
use super::witnesses::Prover;

pub(super) struct Rounds<'a> {
    pub planner: &'a Planner<'a>,
    pub searcher: Searcher<'a>,
    pub focus: &'a Focus<'a>,
    pub counter: &'a Counter<'a>,
}

impl Rounds<'_> {
    /// Adds the longer cycles to the candidates, or their waits to those that summaries have settled.
    pub fn settle(
        &self,
        candidates: &mut Candidates,
        summarized: &mut Vec<PointId>,
    ) -> Vec<Searched> {
        let Planner {
            graph, settings, ..
        } = self.planner;
        let mut searched = self.settle_from(&candidates.open, 0);
        let unreached = searched
            .iter()
            .flat_map(|searched| &searched.unreached)
            .copied()
            .collect();
        let mut longer = Candidates {
            open: graph.longer_cycles(&candidates.open, &unreached, settings.pruning),
            pruned: Vec::new(),
        };
        summarized.extend(self.focus.narrow(&mut longer));
        if !longer.open.is_empty() {
            let first = candidates.open.len();
            candidates.open.append(&mut longer.open);
            searched.extend(self.settle_from(&candidates.open, first));
        }
        searched
    }

    fn settle_from(&self, candidates: &[Candidate], first: usize) -> Vec<Searched> {
        let mut topics = self.planner.topics(&candidates[first..]);
        // The first round has run the groups that have no candidate.
        topics.retain(|topic| {
            !self.focus.settles(topic) && (first == 0 || !topic.candidates.is_empty())
        });
        (topics.iter_mut().flat_map(|topic| &mut topic.candidates))
            .for_each(|number| *number += first);
        self.counter.expect(topics.len());
        let prover = Prover {
            planner: self.planner,
            searcher: self.searcher,
            candidates,
        };
        let settle = |topic| {
            let searched = (!self.counter.is_stopped()).then(|| prover.settle(topic));
            self.counter.tick();
            searched.unwrap_or_default()
        };
        topics.par_iter().with_max_len(1).map(settle).collect()
    }
}
