//! Which steps of a run of message passing have led to which.

use deadlock_model::Value;
use rustc_hash::FxHashMap;

use crate::semantics::local::Action;
use crate::semantics::state::State;
use crate::semantics::transition::{Step, StepLabel, World};

/// A number is the position of a step in the run.
#[derive(Default)]
pub(super) struct Causality {
    pub events: Vec<Event>,
    pub messages: Vec<Message>,
    /// The latest step of each process.
    pub latest: FxHashMap<u32, usize>,
    /// The step that has started each process, or ended it.
    fates: FxHashMap<u32, usize>,
    /// The messages in each mailbox, oldest first.
    pending: FxHashMap<u32, Vec<usize>>,
}

pub(super) struct Event {
    /// The step before it of the same process.
    pub previous: Option<usize>,
    /// The step that has started its process, or ended its wait.
    pub cause: Option<usize>,
    /// The call, timer or message from outside that has set it off. All steps with one trigger are
    /// an *episode*.
    pub trigger: usize,
    /// Its process could have waited for it. One that only looks into its mailbox cannot.
    pub wakes: bool,
    /// A call from outside returns with it.
    pub returns: bool,
}

pub(super) struct Message {
    pub sent: usize,
    pub to: u32,
    pub taken: Option<usize>,
    value: Value,
}

impl Causality {
    pub fn note(&mut self, world: &World, before: &State, step: &Step) {
        let (index, slot, after) = (self.events.len(), step.slot, &step.state);
        let is_alive = before.process(slot).is_some();
        let is_call = matches!(step.label, StepLabel::Called(..));
        let previous = self.latest.insert(slot, index).filter(|_| is_alive);
        let taken = self.follow_mail(step);
        let cause = match step.label {
            StepLabel::SawEnd(other) => self.fates.get(&other).copied(),
            _ if previous.is_none() && !is_call => self.fates.get(&slot).copied(),
            _ => taken,
        };
        let wakes =
            is_alive && world.wait(before, slot).is_some() && !world.expires_at_once(before, slot);
        let takes_work = (wakes || taken.is_some()) && world.traits(before, slot).idles;
        let parent = match takes_work {
            _ if is_call => None,
            true => cause,
            false => previous.or(cause),
        };
        let returns = is_alive
            && world.origin(slot).is_none()
            && matches!(world.action(before, slot), Action::Finish { .. });
        self.events.push(Event {
            previous,
            cause,
            trigger: parent.map_or(index, |index| self.events[index].trigger),
            wakes,
            returns,
        });
        for other in before.slots().filter(|slot| after.process(*slot).is_none()) {
            self.fates.insert(other, index);
            self.pending.remove(&other);
        }
        for other in after.slots().filter(|slot| before.process(*slot).is_none()) {
            self.fates.insert(other, index);
            if other != slot {
                self.latest.remove(&other);
            }
        }
    }

    /// Compares the mailboxes, since an exit or a signal posts messages that no label names. Gives
    /// the step that has sent what this one takes.
    fn follow_mail(&mut self, step: &Step) -> Option<usize> {
        let (index, mut source) = (self.events.len(), None);
        for to in step.state.slots() {
            let envelopes = step.state.living(to).mailbox.envelopes();
            let mut new = Vec::from_iter(envelopes.map(|envelope| envelope.1));
            let pending = self.pending.entry(to).or_default();
            // Of equal messages, the oldest goes first.
            for position in (0..pending.len()).rev() {
                let message = &mut self.messages[pending[position]];
                if let Some(same) = new.iter().position(|value| *value == message.value) {
                    new.remove(same);
                    continue;
                }
                pending.remove(position);
                let is_other =
                    matches!(step.label, StepLabel::Received(own) if own != message.value);
                if to == step.slot && !is_other {
                    (message.taken, source) = (Some(index), Some(message.sent));
                }
            }
            for value in new {
                pending.push(self.messages.len());
                self.messages.push(Message {
                    sent: index,
                    to,
                    taken: None,
                    value,
                });
            }
        }
        source
    }

    /// For each step, whether it is one of these or has happened before one.
    pub fn past(&self, steps: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut is_past = vec![false; self.events.len()];
        steps.for_each(|step| is_past[step] = true);
        for (index, event) in self.events.iter().enumerate().rev() {
            for earlier in event.previous.into_iter().chain(event.cause) {
                is_past[earlier] |= is_past[index];
            }
        }
        is_past
    }
}
