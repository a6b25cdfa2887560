//! Whole runs, for a search that could not be finished. They get far deeper than it does, and one in
//! which all take turns meets the hangs that need everybody to get equally far.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Search;
use crate::bounds::{
    SAMPLE_LEAST_STATES, SAMPLE_MAX_WORK, SAMPLE_WORK_PER_PAIR, SAMPLE_WORK_SHARE,
};
use crate::reduction::eager::Run;
use crate::semantics::state::State;
use crate::semantics::transition::Move;

#[derive(Clone, Copy)]
enum Order {
    InTurn,
    /// The first process goes on while it can, and else the one that has moved least.
    Abreast,
    Random(u64),
}

impl Search<'_, '_> {
    pub(super) fn sample(&mut self) {
        let (nodes, share) = (
            self.nodes.len(),
            self.world.machine.work / SAMPLE_WORK_SHARE,
        );
        if nodes < SAMPLE_LEAST_STATES {
            return;
        }
        // A run that has shown nothing needs no way back to it.
        for order in [Order::InTurn, Order::Abreast] {
            self.nodes.truncate(nodes);
            if self.outcome.defects.is_empty() || matches!(order, Order::InTurn) {
                self.follow_one_run(order, share / 2);
            }
        }
        let end = self.world.machine.work + share;
        for seed in 1.. {
            self.nodes.truncate(nodes);
            let work = self.world.machine.work;
            if work >= end || !self.outcome.defects.is_empty() {
                return;
            }
            self.follow_one_run(Order::Random(seed), (end - work) - (end - work) / 4);
        }
    }

    fn follow_one_run(&mut self, order: Order, least_work: u64) {
        let (mut state, mut node, mut latest) = (State::default(), None, None);
        let (mut start, mut most) = (self.world.machine.work, 0);
        let mut counts: FxHashMap<Move, u32> = FxHashMap::default();
        loop {
            most = most.max(state.core.processes.len() as u64);
            let earned = (SAMPLE_WORK_PER_PAIR * most * most).min(SAMPLE_MAX_WORK);
            self.world.machine.allowance = start + least_work + earned;
            if self.world.machine.work >= self.world.machine.allowance {
                return;
            }
            let moves = self.world.moves(&state, self.allowance());
            let seed = if let Order::Random(seed) = order {
                seed
            } else {
                0
            };
            let random = FxBuildHasher.hash_one((seed, self.nodes.len())) as usize >> 8;
            let turns = moves
                .iter()
                .copied()
                .filter(|action| matches!(action, Move::Run(_)));
            let chosen = match order {
                Order::InTurn => turns.min_by_key(|action| (Some(*action) <= latest, *action)),
                Order::Abreast => turns
                    .min_by_key(|action| (*action != Move::Run(0), counts.get(action).copied())),
                Order::Random(_) => None,
            };
            let Some(action) = chosen.or_else(|| moves.get(random % moves.len().max(1)).copied())
            else {
                return;
            };
            *counts.entry(action).or_default() += 1;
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
            let mut violations = self.world.plain_violations(&state);
            if violations.is_empty() && self.world.is_quiescent(&state) {
                violations = self.probe(&state, true);
            }
            // Replaying a defect is not charged to the run, which may have another.
            let before = self.world.machine.work;
            self.report(index, &state, violations);
            start += self.world.machine.work - before;
        }
    }
}
