//! Which steps of a run with clients a reader needs. A call that has come and gone is one step.

use rustc_hash::FxHashSet;

use super::Record;
use super::causality::Causality;
use crate::semantics::transition::{StepLabel, World};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relevance {
    Omitted,
    Told,
    /// A call that is over, and stands for all that it has set off.
    Summary,
    /// The first message of a client's call. It only shows whom the call is for.
    Addresses,
}

/// `is_plain` says that the waits are requests, so nothing that has failed to happen explains them.
pub(super) fn of_steps(
    world: &World,
    records: &[Record],
    causality: &Causality,
    stuck: &[u32],
    is_plain: bool,
) -> Vec<Relevance> {
    let events = &causality.events;
    let last_steps = || {
        stuck
            .iter()
            .filter_map(|number| causality.latest.get(number))
    };
    let is_past = causality.past(last_steps().copied());
    let is_stuck = |life: usize| last_steps().any(|step| records[*step].life == life);
    let settled = settled_episodes(records, causality, stuck);
    let heap = &world.machine.heap;
    let relevance = |(index, record): (usize, &Record)| {
        let event = &events[index];
        let call = &records[event.trigger];
        let is_settled = settled.contains(&event.trigger);
        let mut since_call = records[event.trigger..index].iter();
        match record.label {
            StepLabel::Called(..) if is_settled => Relevance::Summary,
            StepLabel::Called(..) | StepLabel::ReceivedFromOutside(_) => Relevance::Told,
            StepLabel::Spawned(child) if is_settled => {
                match is_stuck(record.lives[&child]) && call.is_of_client {
                    true => Relevance::Told,
                    false => Relevance::Omitted,
                }
            }
            StepLabel::Sent { .. } | StepLabel::Requested { .. }
                if record.is_of_client
                    && record.life == call.life
                    && (is_settled || !is_stuck(record.life))
                    && !since_call.any(|other| other.life == record.life && other.sends()) =>
            {
                Relevance::Addresses
            }
            _ if is_settled || record.is_greeting(heap) => Relevance::Omitted,
            StepLabel::Stored { space, key } => {
                let is_named = !heap.has_resource(space) && !heap.has_unknown(space);
                match is_named && !heap.is_unknown(key) {
                    true => Relevance::Told,
                    false => Relevance::Omitted,
                }
            }
            _ if is_plain && !is_past[index] => Relevance::Omitted,
            _ => Relevance::Told,
        }
    };
    records.iter().enumerate().map(relevance).collect()
}

/// The calls that have returned, and have left no wait, crash or message behind.
fn settled_episodes(records: &[Record], causality: &Causality, stuck: &[u32]) -> FxHashSet<usize> {
    let events = &causality.events;
    let returned = events.iter().filter(|event| event.returns);
    let mut settled = FxHashSet::from_iter(returned.map(|event| event.trigger));
    let is_drastic = |index: &usize| {
        matches!(
            records[*index].label,
            StepLabel::Ended { abnormal: true, .. } | StepLabel::Signalled { .. }
        )
    };
    let lingering = causality
        .messages
        .iter()
        .filter(|message| match message.taken {
            Some(taken) => events[taken].trigger != events[message.sent].trigger,
            None => stuck.contains(&message.to),
        });
    let last_steps = stuck
        .iter()
        .filter_map(|number| causality.latest.get(number));
    let telling = ((0..records.len()).filter(is_drastic))
        .chain(lingering.map(|message| message.sent))
        .chain(last_steps.copied());
    for step in telling {
        settled.remove(&events[step].trigger);
    }
    settled
}
