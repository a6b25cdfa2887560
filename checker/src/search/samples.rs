//! Whole runs, for a search that could not be finished. They get far deeper than it does, and one in
//! which all take turns meets the hangs that need everybody to get equally far.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Search;
use crate::reduce::Run;
use crate::state::State;
use crate::transition::Move;

/// The share of the search's work that its samples may add.
const SHARE: u64 = 3;

impl Search<'_, '_> {
    pub(super) fn sample(&mut self) {
        let (nodes, end) = (
            self.nodes.len(),
            self.world.machine.work + self.world.machine.work / SHARE,
        );
        for seed in 0.. {
            // A run that has shown nothing needs no way back to it.
            self.nodes.truncate(nodes);
            let work = self.world.machine.work;
            if work >= end || !self.outcome.defects.is_empty() {
                return;
            }
            self.follow_one_run(seed, end - (end - work) / 4);
        }
    }

    /// With seed 0 the processes take turns, and with any other the seed picks each move.
    fn follow_one_run(&mut self, seed: u64, end: u64) {
        let (mut state, mut node, mut latest) = (State::default(), None, None);
        while self.world.machine.work < end {
            let moves = self.world.moves(&state, self.allowance());
            let random = FxBuildHasher.hash_one((seed, self.nodes.len())) as usize >> 8;
            let turns = moves
                .iter()
                .copied()
                .filter(|action| matches!(action, Move::Run(_)));
            let in_turn = turns.min_by_key(|action| (Some(*action) <= latest, *action));
            let chosen = in_turn.filter(|_| seed == 0);
            let Some(action) = chosen.or_else(|| moves.get(random % moves.len().max(1)).copied())
            else {
                return;
            };
            let mut runs = self.world.runs(&state, action);
            if runs.is_empty() {
                return;
            }
            let Run {
                state: next,
                choices,
            } = runs.swap_remove((random >> 16) % runs.len());
            let index = self.push_node(node, &choices);
            (state, node, latest) = (next, Some(index), Some(action));
            let mut tangles = self.world.plain_tangles(&state);
            if tangles.is_empty() && self.world.is_calm(&state) {
                tangles = self.probe(&state, true);
            }
            self.report(index, &state, tangles);
        }
    }
}
