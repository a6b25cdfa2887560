//! Requests that their server has taken and will never answer, whatever their timeout.

use crate::diagnosis::violations::Violation;
use crate::semantics::assumption::Assumed;
use crate::semantics::state::State;
use crate::semantics::transition::{Wait, World};
use crate::{DefectKind, Goal};

impl World<'_> {
    /// Those among the waits of the goal, in a state where no process can run.
    pub fn unanswered(&mut self, state: &State, goal: &Goal) -> Vec<Violation> {
        let is_fair = !state.core.degraded
            && !state.effort.assumed.has(Assumed::CATCH_ALL)
            && !self.has_lost_process(state);
        let mut violations = Vec::new();
        for slot in state.slots().filter(|_| is_fair) {
            let Some(Wait {
                target: Some(server),
                handle: Some(handle),
                ..
            }) = self.wait(state, slot)
            else {
                continue;
            };
            let is_goal = self.origin(server) == goal.replier
                && goal.waits.iter().any(|wait| self.is_at(state, slot, wait));
            let is_taken = state.process(server).is_some() && self.traits(state, server).idles;
            if !is_goal || !is_taken || self.is_out_of_sight(state, handle) {
                continue;
            }
            let holders = self.holders(state, slot, handle);
            let is_lost = match holders[..] {
                // The end of the server would end the wait too.
                [] => !self.can_tick(state, server) || self.stays_blocked(state, slot, false),
                [holder] if holder == server && goal.counts_kept_handles => {
                    self.scenario.rescues.is_some() && self.stays_blocked(state, slot, true)
                }
                _ => false,
            };
            violations.extend(is_lost.then(|| Violation {
                kind: DefectKind::Starvation,
                members: vec![(slot, Some(server))],
                behind: Vec::new(),
            }));
        }
        violations
    }
}
