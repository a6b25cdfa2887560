//! How far a state is from the goal of a directed search.

use crate::diagnosis::violations::Violation;
use crate::goal::{Goal, GoalWait, Progress};
use crate::semantics::state::State;
use crate::semantics::transition::World;

impl World<'_> {
    pub fn progress(&self, state: &State, goal: &Goal) -> Progress {
        let mut progress = Progress::default();
        // Two instances of one class cannot both be the same process.
        let mut taken = Vec::new();
        for (index, wait) in goal.waits.iter().enumerate() {
            let own = || {
                (state.slots())
                    .filter(|slot| self.origin(*slot) == wait.waiter && !taken.contains(slot))
            };
            let holder = own().find(|slot| self.is_at(state, *slot, wait));
            let is_on_route =
                holder.is_some() || own().any(|slot| self.is_on_route(state, slot, wait));
            progress.lacks_waiter |= wait.waiter.is_some() && own().next().is_none();
            progress.distance += u16::from(holder.is_none()) + u16::from(!is_on_route);
            match holder {
                Some(slot) => {
                    progress.met |= 1 << index.min(63);
                    taken.push(slot);
                }
                None => _ = progress.first_unmet.get_or_insert(index),
            }
        }
        progress
    }

    /// Whether each wait of the goal is one of the defect.
    pub fn fulfils(&self, state: &State, violation: &Violation, goal: &Goal) -> bool {
        let is_in = |wait: &GoalWait| {
            let mut slots = violation
                .members
                .iter()
                .chain(&violation.behind)
                .map(|pair| pair.0);
            slots.any(|slot| self.origin(slot) == wait.waiter && self.is_at(state, slot, wait))
        };
        let has_enough =
            self.scenario.modular().is_none() || violation.members.len() >= goal.waits.len();
        goal.is_directed() && has_enough && goal.waits.iter().all(is_in)
    }

    /// A process that idles gets an unknown message only if no call can take the place of that.
    pub fn may_need_outside(&self, state: &State, slot: u32, goal: &Goal) -> bool {
        let has_no_trigger =
            |wait: &GoalWait| wait.triggers.is_empty() && wait.waiter == self.origin(slot);
        !self.traits(state, slot).idles || goal.waits.iter().any(has_no_trigger)
    }

    pub fn is_at(&self, state: &State, slot: u32, wait: &GoalWait) -> bool {
        let (traits, local) = (
            self.traits(state, slot),
            self.machine.local(state.living(slot).local),
        );
        !traits.serves
            && wait.blames.contains(&traits.blame)
            && self.wait(state, slot).is_some()
            && (wait.site).is_none_or(|site| local.frames.iter().any(|frame| frame.site == site))
    }

    fn is_on_route(&self, state: &State, slot: u32, wait: &GoalWait) -> bool {
        let mut frames = self.machine.local(state.living(slot).local).frames.iter();
        // A caller that has made a tail call gets no further.
        frames.any(|frame| {
            Some(frame.site) == wait.site
                || (frame.saved.is_some() && wait.route.contains(&frame.site))
        })
    }
}
