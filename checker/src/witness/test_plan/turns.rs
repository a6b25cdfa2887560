//! Puts the steps of a run into turns, in an order that a runtime with one mailbox for each process
//! can follow. The search lets a message overtake those of other senders, so here it is sent first.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::semantics::transition::StepLabel;
use crate::witness::Record;
use crate::witness::causality::Causality;

/// A number is the position of its first step.
#[derive(Clone, Copy)]
pub(super) enum Block {
    /// A process runs from one wait to the next. With it comes whether its call returns.
    Run(usize, bool),
    /// The message of a timer or from outside arrives.
    Arrival(usize),
}

#[derive(Default)]
struct Order {
    blocks: Vec<Block>,
    /// Each has an earlier block, a later one, and whether no run can do without that order.
    edges: Vec<(usize, usize, bool)>,
}

pub(super) fn blocks(records: &[Record], causality: &Causality) -> Vec<Block> {
    let mut order = Order::default();
    let mut block_of: Vec<usize> = Vec::new();
    // For each life, the blocks that have sent what it has taken, in that order.
    let mut arrivals: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    let mut start_up = None;
    for (index, (record, event)) in records.iter().zip(&causality.events).enumerate() {
        let is_call = matches!(record.label, StepLabel::Called(..));
        let (previous, cause) = (
            event.previous.map(|index| block_of[index]),
            event.cause.map(|index| block_of[index]),
        );
        let arrival = matches!(
            record.label,
            StepLabel::Fired(_) | StepLabel::ReceivedFromOutside(_)
        );
        let before = previous.filter(|_| event.wakes);
        let arrival = arrival.then(|| order.add(Block::Arrival(index), [before, start_up]));
        let block = match previous.filter(|_| !event.wakes && !is_call) {
            Some(block) => block,
            None => order.add(
                Block::Run(index, false),
                [previous, start_up.filter(|_| is_call)],
            ),
        };
        let causes = cause.into_iter().chain(arrival);
        order.edges.extend(causes.map(|cause| (cause, block, true)));
        arrivals
            .entry(record.life)
            .or_default()
            .extend(match record.label {
                StepLabel::Received(_) => cause,
                StepLabel::TimedOut => Some(block),
                _ => arrival,
            });
        if let (true, Block::Run(_, returns)) = (event.returns, &mut order.blocks[block]) {
            *returns = true;
            if !record.is_of_client {
                start_up = Some(block);
            }
        }
        block_of.push(block);
    }
    for senders in arrivals.values() {
        let pairs = senders.windows(2).map(|items| (items[0], items[1], false));
        order.edges.extend(pairs);
    }
    for message in causality
        .messages
        .iter()
        .filter(|message| message.taken.is_none())
    {
        let life = records[message.sent].lives.get(&message.to);
        let last = life.and_then(|number| arrivals.get(number)?.last());
        (order.edges).extend(last.map(|number| (*number, block_of[message.sent], false)));
    }
    order.sorted()
}

impl Order {
    fn add(&mut self, block: Block, after: impl IntoIterator<Item = Option<usize>>) -> usize {
        let own = self.blocks.len();
        self.blocks.push(block);
        let earlier = after.into_iter().flatten();
        self.edges.extend(earlier.map(|other| (other, own, true)));
        own
    }

    /// As near to the order of the run as the edges allow. A selective receive can make those of
    /// a mailbox contradict the others, and then they give way.
    fn sorted(self) -> Vec<Block> {
        let count = self.blocks.len();
        let (mut later, mut lacking) = (vec![Vec::new(); count], vec![[0, 0]; count]);
        for &(from, to, is_needed) in self.edges.iter().filter(|edge| edge.0 != edge.1) {
            later[from].push((to, is_needed));
            lacking[to][usize::from(is_needed)] += 1;
        }
        let rank = |[wanted, needed]: [u32; 2], block: usize| (needed > 0, wanted > 0, block);
        let mut open = BTreeSet::from_iter((0..count).map(|index| rank(lacking[index], index)));
        let mut sorted = Vec::new();
        while let Some((.., block)) = open.pop_first() {
            sorted.push(self.blocks[block]);
            for &(next, is_needed) in &later[block] {
                if open.remove(&rank(lacking[next], next)) {
                    lacking[next][usize::from(is_needed)] -= 1;
                    open.insert(rank(lacking[next], next));
                }
            }
        }
        sorted
    }
}
