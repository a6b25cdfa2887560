//! What a directed search heads for.

use std::sync::Arc;

use deadlock_model::Site;
use rustc_hash::FxHashSet;

use crate::Limits;
/// Waits that are to hold at once. With none, a search heads for whatever is new.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    pub waits: Vec<GoalWait>,
    /// The operations that may bring a process into the state that its trigger needs. `None` means all.
    pub set_up: Option<Vec<usize>>,
    /// Those of them that are likeliest to.
    pub preparations: Vec<usize>,
    /// The waits are a defect only if a probe finds nothing that ends them.
    pub needs_probe: bool,
    /// If its wait is a request that may go unanswered, where the server is started.
    pub replier: Option<Site>,
    /// No code was seen to answer with a handle that the server has kept.
    pub counts_kept_handles: bool,
    /// The bounds of this search, in place of those of the scenario.
    pub states: usize,
    pub patience: usize,
    /// For a directed search, the work since it last got nearer.
    pub work: u64,
}

#[derive(Clone, Debug)]
pub struct GoalWait {
    /// Where the process is started. `None` for a client or a root.
    pub waiter: Option<Site>,
    /// A call that it is inside while it waits. `None` if it is in library code only.
    pub site: Option<Site>,
    /// The nearest place in user code of each wait that counts.
    pub blames: Vec<Option<Site>>,
    /// The places from which it can get there before it takes more work.
    pub route: Arc<FxHashSet<Site>>,
    /// The operations that can set it on that route.
    pub triggers: Vec<usize>,
}

/// How far the processes of a state have got.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// One bit for each wait that holds. Those past the last bit share it.
    pub met: u64,
    /// Two for each wait that does not hold, or one if a process is on its route.
    pub distance: u16,
    pub first_unmet: Option<usize>,
    /// No process is there for some wait of a spawned class.
    pub lacks_waiter: bool,
}

impl Goal {
    /// It heads for whatever is new, within these limits.
    pub fn undirected(limits: Limits) -> Self {
        Self {
            states: limits.states,
            patience: limits.patience,
            work: limits.work,
            ..Self::default()
        }
    }

    pub(crate) fn is_directed(&self) -> bool {
        !self.waits.is_empty()
    }

    pub(crate) fn leaves_out(&self, operation: usize) -> bool {
        self.set_up
            .as_ref()
            .is_some_and(|list| !list.contains(&operation))
    }

    /// What an operation adds to the cost of a state, or `None` if it is of no use to this goal.
    pub(crate) fn cost_of(&self, operation: usize, progress: Progress) -> Option<u16> {
        let is_trigger = |wait: &GoalWait| wait.triggers.contains(&operation);
        let next = progress.first_unmet.map(|index| &self.waits[index]);
        match () {
            _ if next.is_some_and(|wait| wait.triggers.first() == Some(&operation)) => Some(0),
            _ if self.preparations.contains(&operation) => Some(0),
            _ if next.is_some_and(is_trigger) => Some(1),
            _ if self.waits.iter().any(is_trigger) => Some(2),
            _ => (!self.leaves_out(operation)).then_some(4),
        }
    }
}
