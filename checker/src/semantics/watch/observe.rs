//! Carries the readings through a step, and says what they make of the atoms.

use deadlock_model::Value;

use super::Truth;
use super::conduct::Conduct;
use super::groups::Membership;
use crate::scenario::MILLISECOND;
use crate::semantics::state::State;
use crate::semantics::transition::{Step, World};
use crate::{Admission, Question, Watch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Valuation {
    Known(u64),
    /// A variable has had no value yet.
    NotYet,
    /// A value could not be computed.
    Unknown,
}

/// What a step has done to the groups.
struct MembershipChange {
    /// With the new members, and still with those that have ended.
    memberships: Vec<Membership>,
    /// For each group, its new member.
    admitted: Vec<Option<u32>>,
    departed: Vec<u32>,
    /// It has offered a process to a group, or ended one.
    matters: bool,
}

fn reading(readings: &[Value], index: usize) -> Value {
    readings.get(index).copied().unwrap_or_default()
}

fn clock_truth(milliseconds: i64, truths: &[bool; 3], now: i64) -> bool {
    truths[(now.cmp(&milliseconds.saturating_mul(MILLISECOND)) as i8 + 1) as usize]
}

impl World<'_> {
    /// Updates the readings. Gives whether a step like this could change them, whatever they are.
    pub(crate) fn observe(&mut self, before: &State, step: &mut Step) -> bool {
        let Some(watch) = &self.scenario.watch else {
            return false;
        };
        let old = &before.core.readings;
        let mut membership_change = self.membership_change(watch, before, step);
        let (mut new, mut matters) = (Vec::new(), membership_change.matters);
        for (index, atom) in watch.atoms.iter().enumerate() {
            let own = reading(old, index);
            let read = match &atom.question {
                Question::Done(_) => None,
                Question::Clock {
                    milliseconds,
                    truths,
                } => {
                    let truth = |now| clock_truth(*milliseconds, truths, now);
                    let now = step.state.core.shared.clock.now;
                    (now != before.core.shared.clock.now).then(|| {
                        if truth(now) == truth(0) {
                            Value::NIL
                        } else {
                            Value::TRUE
                        }
                    })
                }
                Question::Test { condition, cells } => {
                    self.written_path(before, step.slot).and_then(|path| {
                        let store = (&path[..], self.memory_after_write(before, step));
                        self.read_cells(
                            (condition, cells),
                            own,
                            store,
                            &membership_change.memberships,
                        )
                    })
                }
                Question::Within(group, _)
                | Question::Sent(group, _)
                | Question::Received(group, _) => self.read_conduct(
                    (&atom.question, *group),
                    own,
                    (before, step),
                    &membership_change,
                ),
            };
            matters |= read.is_some();
            new.push(read.unwrap_or(own));
        }
        if !matters {
            return false;
        }
        for membership in &mut membership_change.memberships {
            membership_change
                .departed
                .iter()
                .for_each(|slot| membership.strike(*slot));
            new.push(membership.reading(&mut self.machine.heap));
        }
        if new.iter().all(|value| *value == Value::NIL) {
            new.clear();
        }
        if new[..] != old[..] {
            step.state.core.readings = new.into();
        }
        true
    }

    fn memberships(&self, watch: &Watch, readings: &[Value]) -> Vec<Membership> {
        let indexes = (watch.atoms.len()..).take(watch.groups.len());
        indexes
            .map(|index| Membership::of(&self.machine.heap, reading(readings, index)))
            .collect()
    }

    fn membership_change(
        &mut self,
        watch: &Watch,
        before: &State,
        step: &Step,
    ) -> MembershipChange {
        let mut memberships = self.memberships(watch, &before.core.readings);
        let departed = self.departed(before, &step.state);
        let mut matters = !memberships.is_empty() && !departed.is_empty();
        let mut admitted = Vec::new();
        for (index, group) in watch.groups.iter().enumerate() {
            let candidate = self.candidate(group, (before, step), &memberships);
            // Whether a store offers a process depends on the readings, if its cell has an owner.
            matters |= candidate.is_some()
                || matches!(&group.admission, Admission::HeldIn(cell)
                    if self.written_path(before, step.slot)
                        .is_some_and(|path| cell.is_in_variable(&self.machine.heap, &path)));
            admitted.push(candidate.filter(|slot| memberships[index].admit(group, *slot)));
        }
        MembershipChange {
            memberships,
            admitted,
            departed,
            matters,
        }
    }

    /// `None` if no step like this can change the reading.
    fn read_conduct(
        &mut self,
        (question, group): (&Question, usize),
        reading: Value,
        (before, step): (&State, &Step),
        membership_change: &MembershipChange,
    ) -> Option<Value> {
        let (slot, heap) = (step.slot, &self.machine.heap);
        let mut conduct = Conduct::of(heap, reading);
        let (matters, truth) = match question {
            Question::Within(_, ranges) => {
                let is_within = self.is_within(ranges, &step.state, slot);
                let has_crossed = is_within != self.is_within(ranges, before, slot);
                (has_crossed, Some(Truth::Known(is_within)))
            }
            Question::Sent(_, tag) | Question::Received(_, tag) => {
                let exchange = self.exchange(before, step);
                let action = exchange.and_then(|exchange| exchange.judge(heap, *tag, &mut conduct));
                let truth = action.map(|(is_send, truth)| {
                    let is_wanted = is_send == matches!(question, Question::Sent(..));
                    if is_wanted {
                        truth
                    } else {
                        Truth::Known(false)
                    }
                });
                (exchange.is_some(), truth)
            }
            _ => (false, None),
        };
        if !matters && !membership_change.matters {
            return None;
        }
        let members = &membership_change.memberships[group].members;
        // Another process may give it the name at any time, and cannot see what it is doing then.
        let watch = self.scenario.watch.as_ref()?;
        let may_be_named = matches!(watch.groups[group].admission, Admission::Registered(_));
        if membership_change.admitted[group].is_some() {
            conduct.forget_departed();
        }
        if let Some(truth) = truth.filter(|_| may_be_named || members.contains(&slot)) {
            conduct.set(slot, truth);
        }
        for other in &membership_change.departed {
            let stays = members.contains(other) && !matches!(question, Question::Within(..));
            conduct.strike(*other, stays);
        }
        Some(conduct.reading(&mut self.machine.heap))
    }

    /// The truth of each atom.
    pub(crate) fn truths(&mut self, readings: &[Value]) -> Vec<Truth> {
        let Some(watch) = &self.scenario.watch else {
            return Vec::new();
        };
        let memberships = self.memberships(watch, readings);
        let truth = |(index, atom): (usize, &crate::Atom)| {
            let own = reading(readings, index);
            match &atom.question {
                Question::Test { condition, cells } => self.test_reading(condition, cells, own),
                Question::Clock {
                    milliseconds,
                    truths,
                } => Truth::Known(clock_truth(*milliseconds, truths, 0) == (own == Value::NIL)),
                Question::Done(group) => {
                    Truth::Known(memberships[*group].is_done(&watch.groups[*group]))
                }
                Question::Within(group, _)
                | Question::Sent(group, _)
                | Question::Received(group, _) => {
                    Conduct::of(&self.machine.heap, own).truth(&memberships[*group])
                }
            }
        };
        watch.atoms.iter().enumerate().map(truth).collect()
    }

    pub(crate) fn valuation(&mut self, readings: &[Value]) -> Valuation {
        let truths = self.truths(readings);
        if truths.contains(&Truth::NotYet) {
            return Valuation::NotYet;
        }
        if truths.contains(&Truth::Unknown) {
            return Valuation::Unknown;
        }
        let bits = (0..)
            .zip(truths)
            .filter(|pair| pair.1 == Truth::Known(true));
        Valuation::Known(bits.map(|(bit, _)| 1 << bit).sum())
    }

    /// The slot of the helpful process, if it is alive.
    pub(crate) fn helpful_process(&mut self, state: &State) -> Option<u32> {
        let watch = self.scenario.watch.as_ref()?;
        let memberships = self.memberships(watch, &state.core.readings);
        memberships[watch.helpful?].members.first().copied()
    }
}
