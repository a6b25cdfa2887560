//! What the analysis of locks finds.

use deadlock_model::{Name, Span};
use rustc_hash::FxHashSet;

use super::{Chain, Frame};

/// A lock, and how a task comes to take it.
#[derive(Clone, Debug)]
pub struct Acquisition {
    pub lock: String,
    pub chain: Chain,
    /// It is the lock of a protected action.
    pub is_action: bool,
}

#[derive(Clone, Debug)]
pub enum LockDefect {
    /// A routine ends with a lock that nothing will release.
    Leak {
        held: Acquisition,
        /// The return, or the way to the raise.
        exit: Chain,
        cause: Cause,
        /// The calls that then wait. The first is at the same place, unless the lock is shared.
        waiters: Vec<Chain>,
    },
    /// A task asks for a lock that it holds.
    Reentry { held: Acquisition, again: Chain },
    /// A client's code runs under a lock that these visible operations take.
    Callback {
        held: Acquisition,
        callback: String,
        call: Chain,
        operations: Vec<Chain>,
    },
    /// Each task holds the first lock, and asks for the second, which the next task holds.
    Order(Vec<(Acquisition, Acquisition)>),
    /// A task waits under a lock that each task which could end the wait needs first.
    Wait {
        held: Acquisition,
        awaited: String,
        wait: Chain,
        enabler: Acquisition,
    },
    /// A loop polls a flag that a task fails to set on its way out.
    Poll {
        flag: String,
        poll: Frame,
        /// Where the task handles or raises the exception.
        end: Frame,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Return,
    Raise(Name),
    /// An exception that the predefined library raises on ordinary input.
    Input(Name),
    /// An exception that a handler on the way provides for.
    Expected,
}

impl Acquisition {
    /// Whether it is held only since a callee has failed to release it.
    pub(super) fn is_kept_by(&self, leaks: &FxHashSet<Span>) -> bool {
        self.chain[1..]
            .iter()
            .any(|frame| leaks.contains(&frame.span))
    }
}

impl LockDefect {
    /// The place that all defects with this cause have in common.
    pub fn origin(&self) -> Frame {
        match self {
            Self::Poll { poll, .. } => *poll,
            Self::Leak { held, .. } | Self::Reentry { held, .. } => held.chain[0],
            _ => {
                let chain = &self.holds().next().expect("a lock is held").chain;
                chain[chain.len() - 1]
            }
        }
    }

    /// The calls on the way to the defect.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        let chains = match self {
            Self::Leak { exit: chain, .. }
            | Self::Reentry { again: chain, .. }
            | Self::Callback { call: chain, .. } => vec![chain],
            Self::Wait { wait, enabler, .. } => vec![wait, &enabler.chain],
            Self::Order(tasks) => tasks.iter().map(|task| &task.1.chain).collect(),
            Self::Poll { .. } => Vec::new(),
        };
        self.holds()
            .map(|acquisition| &acquisition.chain)
            .chain(chains)
            .flatten()
    }

    /// The locks that are held when the tasks get stuck.
    pub fn holds(&self) -> impl Iterator<Item = &Acquisition> {
        let holds = match self {
            Self::Leak { held, .. }
            | Self::Reentry { held, .. }
            | Self::Callback { held, .. }
            | Self::Wait { held, .. } => vec![held],
            Self::Order(tasks) => tasks.iter().map(|task| &task.0).collect(),
            Self::Poll { .. } => Vec::new(),
        };
        holds.into_iter()
    }
}
