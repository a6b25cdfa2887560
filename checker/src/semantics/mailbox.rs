//! Messages on their way to one process.
//!
//! Each sender has a queue, as a buffer and its carrier would. A message is delivered only when a
//! receive depends on it, and until then the mailbox keeps what is known of the order of arrival.

use deadlock_model::Value;
use smallvec::SmallVec;

/// For some senders, a number of envelopes at the front of their queues. Sorted by sender.
type Fronts = SmallVec<[(u32, u32); 1]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Envelope {
    pub message: Value,
    is_urgent: bool,
    /// The envelopes of other senders that arrive before this one.
    behind: Fronts,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Queue {
    pub sender: u32,
    pub envelopes: Vec<Envelope>,
    /// How many of the envelopes are known to have arrived.
    arrived: u32,
}

/// A message that may come at any time or never: a timer, or news from outside the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Timer {
    pub key: Value,
    pub message: Value,
    /// `None` if it is not known.
    pub delay: Option<i64>,
    pub repeats: bool,
    /// The name that it was set for, and to whose next owner it goes.
    pub name: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub sender: u32,
    pub index: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Mailbox {
    /// Sorted by sender, and never empty.
    pub queues: Vec<Queue>,
    pub timers: Vec<Timer>,
}

fn covers(fronts: &Fronts, envelope: Address) -> bool {
    fronts
        .iter()
        .any(|&(sender, count)| sender == envelope.sender && count > envelope.index)
}

fn raise(fronts: &mut Fronts, sender: u32, count: u32) {
    match fronts.binary_search_by_key(&sender, |front| front.0) {
        Ok(position) => fronts[position].1 = fronts[position].1.max(count),
        Err(position) if count > 0 => fronts.insert(position, (sender, count)),
        Err(_) => {}
    }
}

impl Mailbox {
    pub fn len(&self) -> usize {
        self.queues.iter().map(|queue| queue.envelopes.len()).sum()
    }

    pub fn len_of(&self, sender: u32) -> usize {
        (self.position(sender)).map_or(0, |position| self.queues[position].envelopes.len())
    }

    pub fn is_all_in_transit(&self) -> bool {
        self.queues.iter().all(|queue| {
            queue.arrived == 0
                && queue
                    .envelopes
                    .iter()
                    .all(|envelope| envelope.behind.is_empty())
        })
    }

    pub fn envelopes(&self) -> impl Iterator<Item = (Address, Value)> + '_ {
        self.queues.iter().flat_map(|queue| {
            let sender = queue.sender;
            (0..)
                .zip(&queue.envelopes)
                .map(move |(index, envelope)| (Address { sender, index }, envelope.message))
        })
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let timers = self
            .timers
            .iter()
            .flat_map(|timer| [timer.key, timer.message]);
        self.envelopes().map(|(_, message)| message).chain(timers)
    }

    fn position(&self, sender: u32) -> Result<usize, usize> {
        self.queues
            .binary_search_by_key(&sender, |queue| queue.sender)
    }

    fn queue(&self, sender: u32) -> &Queue {
        &self.queues[self.position(sender).expect("an address names a queue")]
    }

    fn arrived(&self) -> Fronts {
        let counts = self
            .queues
            .iter()
            .map(|queue| (queue.sender, queue.arrived));
        counts.filter(|front| front.1 > 0).collect()
    }

    pub fn post(&mut self, sender: u32, message: Value) {
        let mut behind = self.arrived();
        behind.retain(|front| front.0 != sender);
        let position = self.position(sender).unwrap_or_else(|position| {
            self.queues.insert(
                position,
                Queue {
                    sender,
                    envelopes: Vec::new(),
                    arrived: 0,
                },
            );
            position
        });
        let envelopes = &mut self.queues[position].envelopes;
        for &(other, count) in envelopes.last().map_or(&[][..], |last| &last.behind) {
            raise(&mut behind, other, count);
        }
        envelopes.push(Envelope {
            message,
            is_urgent: false,
            behind,
        });
    }

    /// Puts an envelope ahead of all but those that came in this way. It joins the queue of the owner.
    pub fn post_urgently(&mut self, owner: u32, message: Value) {
        let position = self.position(owner).unwrap_or_else(|position| {
            let (sender, envelopes, arrived) = (owner, Vec::new(), 0);
            self.queues.insert(
                position,
                Queue {
                    sender,
                    envelopes,
                    arrived,
                },
            );
            position
        });
        let own = &mut self.queues[position];
        let index = own
            .envelopes
            .iter()
            .take_while(|envelope| envelope.is_urgent)
            .count();
        let behind = Fronts::new();
        own.envelopes.insert(
            index,
            Envelope {
                message,
                is_urgent: true,
                behind,
            },
        );
        own.arrived = own.envelopes.len() as u32;
        let others = self.queues.iter_mut().filter(|queue| queue.sender != owner);
        for envelope in others.flat_map(|queue| &mut queue.envelopes) {
            let ahead = envelope.behind.iter().find(|front| front.0 == owner);
            let ahead = ahead.map_or(0, |front| front.1).max(index as u32);
            raise(&mut envelope.behind, owner, ahead + 1);
        }
    }

    /// Notes that everything this sender has sent so far has arrived.
    pub fn deliver_from(&mut self, sender: u32) {
        if let Ok(position) = self.position(sender) {
            let index = self.queues[position].envelopes.len() as u32 - 1;
            let mut fronts = self.before(Address { sender, index });
            raise(&mut fronts, sender, index + 1);
            self.deliver(&fronts);
        }
    }

    fn deliver(&mut self, fronts: &Fronts) {
        for &(sender, count) in fronts {
            if let Ok(position) = self.position(sender) {
                let arrived = &mut self.queues[position].arrived;
                *arrived = count.max(*arrived);
            }
        }
    }

    fn before(&self, envelope: Address) -> Fronts {
        let mut fronts = self.queue(envelope.sender).envelopes[envelope.index as usize]
            .behind
            .clone();
        raise(&mut fronts, envelope.sender, envelope.index);
        fronts
    }

    pub fn has_arrived(&self, envelope: Address) -> bool {
        envelope.index < self.queue(envelope.sender).arrived
    }

    /// Whether the envelope can arrive before all of its rivals.
    pub fn can_be_first(&self, envelope: Address, rivals: &[Address]) -> bool {
        let before = self.before(envelope);
        !rivals.iter().any(|rival| covers(&before, *rival))
    }

    /// Removes an envelope that a receive has found ahead of its rivals.
    pub fn take(&mut self, envelope: Address, rivals: &[Address]) {
        let before = self.before(envelope);
        self.deliver(&before);
        let others: Vec<Address> = rivals
            .iter()
            .copied()
            .filter(|r| r.sender != envelope.sender)
            .collect();
        self.order(&before, &others);
        for queue in &mut self.queues {
            if queue.sender == envelope.sender {
                queue.envelopes.remove(envelope.index as usize);
                queue.arrived -= u32::from(queue.arrived > envelope.index);
            }
            for other in &mut queue.envelopes {
                other.behind.retain(|(sender, count)| {
                    *count -= u32::from(*sender == envelope.sender && *count > envelope.index);
                    *count > 0
                });
            }
        }
        self.queues.retain(|queue| !queue.envelopes.is_empty());
    }

    /// Notes that a receive has found none of these envelopes.
    pub fn miss(&mut self, rivals: &[Address]) {
        self.order(&self.arrived(), rivals);
    }

    /// Puts `later`, and all that is behind those envelopes, behind `earlier`.
    fn order(&mut self, earlier: &Fronts, later: &[Address]) {
        if earlier.is_empty() {
            return;
        }
        for queue in &mut self.queues {
            for (index, envelope) in (0..).zip(&mut queue.envelopes) {
                let follows = |first: &Address| {
                    (first.sender == queue.sender && first.index <= index)
                        || covers(&envelope.behind, *first)
                };
                if later.iter().any(follows) {
                    for &(sender, count) in earlier.iter().filter(|front| front.0 != queue.sender) {
                        raise(&mut envelope.behind, sender, count);
                    }
                }
            }
        }
    }

    pub fn set_timer(&mut self, timer: Timer) {
        let position = self.timers.partition_point(|other| *other < timer);
        self.timers.insert(position, timer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn at(sender: u32, index: u32) -> Address {
        Address { sender, index }
    }

    fn mailbox(senders: &[u32]) -> Mailbox {
        let mut mailbox = Mailbox::default();
        senders
            .iter()
            .for_each(|sender| mailbox.post(*sender, Value::OK));
        mailbox
    }

    #[test]
    fn envelopes_of_different_senders_arrive_in_any_order() {
        let mailbox = mailbox(&[1, 2]);
        assert!(mailbox.can_be_first(at(1, 0), &[at(2, 0)]));
        assert!(mailbox.can_be_first(at(2, 0), &[at(1, 0)]));
    }

    #[test]
    fn an_urgent_envelope_overtakes_all_but_earlier_urgent_ones() {
        let mut mailbox = mailbox(&[1]);
        mailbox.post_urgently(0, Value::TRUE);
        mailbox.post_urgently(0, Value::FALSE);
        assert_eq!(
            Vec::from_iter(mailbox.values()),
            [Value::TRUE, Value::FALSE, Value::OK]
        );
        assert!(!mailbox.can_be_first(at(1, 0), &[at(0, 1)]));
    }

    #[test]
    fn a_envelope_never_overtakes_one_of_its_own_sender() {
        assert!(!mailbox(&[1, 1]).can_be_first(at(1, 1), &[at(1, 0)]));
    }

    #[test]
    fn a_skipped_envelope_stays_ahead_of_those_sent_later_but_not_of_those_in_flight() {
        let mut mailbox = mailbox(&[1, 1, 2]);
        mailbox.take(at(1, 1), &[]);
        mailbox.post(3, Value::OK);
        assert!(mailbox.has_arrived(at(1, 0)));
        assert!(mailbox.can_be_first(at(2, 0), &[at(1, 0)]));
        assert!(!mailbox.can_be_first(at(3, 0), &[at(1, 0)]));
    }

    #[test]
    fn a_rival_that_lost_is_behind_what_the_winner_skipped() {
        let mut mailbox = mailbox(&[1, 1, 2]);
        mailbox.take(at(1, 1), &[at(2, 0)]);
        assert!(!mailbox.can_be_first(at(2, 0), &[at(1, 0)]));
    }
}
