//! The order in which a search spends its budget.
//!
//! Calls and messages from outside multiply the states, so each waits its turn by itself, and falls
//! behind while it leads to nothing new.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::bounds::MOST_DELAY;
use crate::search::guided::novelty::News;
use crate::semantics::transition::Move;

/// The fruitless tries of a move that add one to its cost, and the most that they add.
const TRIES_PER_COST: u16 = 4;
/// A move gets its head start at a wait only once.
const SECOND_TRY: u16 = 2;

/// The cheapest comes first, and among equals the latest, so that runs get to their end.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    rank: Reverse<u16>,
    node: usize,
    /// The move's place among those of its state.
    ordinal: Reverse<usize>,
    task: Task,
    cost: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Task {
    Expand(News),
    /// A move, and the waits of the goal that hold before it.
    Make(Move, u64),
}

#[derive(Default)]
pub(crate) struct Frontier {
    entries: BinaryHeap<Entry>,
    /// For each kind of move that has been made, its tries since it last led to a new place.
    tries: FxHashMap<(Move, u64), u16>,
}

/// A call is one kind of move, whichever client makes it.
fn kind_of(action: Move) -> Move {
    match action {
        Move::Call {
            operation, rescue, ..
        } => Move::Call {
            client: 0,
            operation,
            rescue,
        },
        _ => action,
    }
}

impl Frontier {
    pub fn push(&mut self, node: usize, ordinal: usize, task: Task, cost: u16) {
        let rank = Reverse(cost + self.delay(task));
        self.entries.push(Entry {
            rank,
            node,
            ordinal: Reverse(ordinal),
            task,
            cost,
        });
    }

    /// The node, what to do with it, and the cost with which that was queued.
    pub fn pop(&mut self) -> Option<(usize, Task, u16)> {
        loop {
            let entry = self.entries.pop()?;
            let rank = Reverse(entry.cost + self.delay(entry.task));
            if rank >= entry.rank {
                return Some((entry.node, entry.task, entry.cost));
            }
            self.entries.push(Entry { rank, ..entry });
        }
    }

    fn delay(&self, task: Task) -> u16 {
        match task {
            Task::Expand(_) => 0,
            Task::Make(action, waits) => {
                let tries = self.tries.get(&(kind_of(action), waits)).copied();
                let known = if waits != 0 && tries.is_some() {
                    SECOND_TRY
                } else {
                    0
                };
                known + (tries.unwrap_or(0) / TRIES_PER_COST).min(MOST_DELAY)
            }
        }
    }

    pub fn record(&mut self, action: Move, waits: u64, was_fruitful: bool) {
        let tries = self.tries.entry((kind_of(action), waits)).or_default();
        *tries = if was_fruitful {
            *tries / 2
        } else {
            tries.saturating_add(1)
        };
    }

    /// Whether a new place has not been followed up, or a move has never been made.
    pub fn has_news(&self) -> bool {
        self.entries.iter().any(|entry| match entry.task {
            Task::Expand(news) => news == News::Code,
            Task::Make(action, waits) => !self.tries.contains_key(&(kind_of(action), waits)),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}
