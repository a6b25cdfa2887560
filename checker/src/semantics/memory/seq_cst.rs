//! RC11's condition on `seq_cst` accesses and fences: the relation `psc` has no cycle.
//!
//! Those events cannot always run in that order, so the relation is followed as it grows. An edge
//! leads to an earlier event only from an access that comes before some message. So all that matters
//! of a set of events is which messages lead to it: a [`Past`]. That keeps states finite.

use super::stamps::{Location, Stamps, stamp_of};
use super::{Holder, Pool, View};
use crate::Orders;
use crate::semantics::state::insert_sorted;

/// For each variable, the latest message before which a new event would precede one of some set.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Past {
    /// For a `seq_cst` access.
    access: Stamps,
    /// For a `seq_cst` fence that happens before any access.
    fence: Stamps,
}

/// How a set of `seq_cst` events stands to a point in a process, or to a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Link {
    /// The fences that happen before.
    Fences,
    /// What precedes any fence that happens after.
    BeforeFence,
    /// What precedes any access that follows an event on another variable.
    BeforeAccess,
    /// What precedes any access to this variable that happens after.
    BeforeAccessTo(Location),
    /// In place of `BeforeAccess`, for as long as the process keeps to this variable.
    Run(Location),
    /// What precedes a write after this message, and the fences among that.
    BeforeWrite,
    FencesBeforeWrite,
    /// The fences that precede a read of this message.
    FencesBeforeRead,
}

impl Link {
    pub fn is_passed_on(self) -> bool {
        matches!(
            self,
            Self::Fences | Self::BeforeFence | Self::BeforeAccess | Self::BeforeAccessTo(_)
        )
    }
}

impl Past {
    pub fn is_empty(&self) -> bool {
        self.parts().all(Stamps::is_empty)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.access.is_within(&other.access) && self.fence.is_within(&other.fence)
    }

    pub fn join(&mut self, other: &Self) {
        self.access.join(&other.access);
        self.fence.join(&other.fence);
    }

    fn with(mut self, other: &Self) -> Self {
        self.join(other);
        self
    }

    pub fn parts(&self) -> impl Iterator<Item = &Stamps> {
        [&self.access, &self.fence].into_iter()
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Stamps> {
        [&mut self.access, &mut self.fence].into_iter()
    }
}

/// A read of the message at this position, or the write that has just made it.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub location: Location,
    pub index: usize,
    pub writes: bool,
    pub is_seq_cst: bool,
}

impl Event {
    /// What the event itself adds to a past.
    fn mark(self, orders: Orders) -> Past {
        let mut past = Past::default();
        if self.writes && orders.seq_cst_accesses {
            past.access.set(self.location, stamp_of(self.index));
        }
        if orders.seq_cst_fences {
            past.fence.set(self.location, stamp_of(self.index));
        }
        past
    }
}

impl View {
    fn run(&self) -> Option<(Location, Past)> {
        self.pasts().iter().find_map(|past| match past.0 {
            Link::Run(location) => Some((location, past.1.clone())),
            _ => None,
        })
    }

    fn set_run(&mut self, run: Option<(Location, Past)>) {
        self.edit_pasts(|pasts| {
            pasts.retain(|past| !matches!(past.0, Link::Run(_)));
            if let Some((location, past)) = run {
                insert_sorted(pasts, (Link::Run(location), past));
            }
        });
    }

    /// Drops a run that says nothing, so that equal states look alike.
    pub(super) fn trim_run(&mut self) {
        if self.has_idle_run() {
            self.set_run(None);
        }
    }

    pub(super) fn has_idle_run(&self) -> bool {
        (self.run()).is_some_and(|run| run.1 == self.past(Link::BeforeAccess))
    }

    /// The oldest messages that the fences before it let a process use.
    pub(super) fn fenced_stamps(&self) -> Stamps {
        self.past(Link::Fences).fence
    }

    /// The process comes to its next event, which is on this variable or on none.
    fn begin_event(&mut self, location: Option<Location>, orders: Orders) {
        let before = match self.run() {
            Some((number, past)) if Some(number) == location => past.with(&self.past(Link::Fences)),
            run => {
                self.extend(Link::BeforeAccess, &run.unwrap_or_default().1);
                self.past(Link::BeforeAccess)
            }
        };
        if orders.seq_cst_fences {
            self.extend(Link::BeforeFence, &before);
        }
        self.set_run(location.map(|number| (number, before)));
    }
}

impl Pool {
    fn edit_view(&mut self, slot: u32, change: impl FnOnce(&mut View)) {
        let mut view = self.view(Holder::Process(slot));
        change(&mut view);
        self.set_view(Holder::Process(slot), view);
    }

    /// Comes before the event acquires anything.
    pub(super) fn begin_event(&mut self, slot: u32, location: Option<Location>, orders: Orders) {
        if orders.has_seq_cst() {
            self.edit_view(slot, |view| view.begin_event(location, orders));
        }
    }

    /// An access without a race needs no place in a history, since all others are ordered with it.
    pub(super) fn order_plain(&mut self, slot: u32, location: Location, orders: Orders) {
        self.begin_event(slot, Some(location), orders);
        if orders.has_seq_cst() {
            self.edit_view(slot, |view| {
                view.note_access(location, &Past::default(), orders)
            });
        }
    }

    pub(super) fn order_fence(&mut self, slot: u32) {
        self.edit_view(slot, |view| {
            let past = view.past(Link::BeforeFence);
            view.extend(Link::Fences, &past);
            view.extend(Link::BeforeAccess, &past);
        });
    }

    /// Adds the edges of an access. Gives whether they leave the relation without a cycle.
    pub(super) fn order_access(&mut self, slot: u32, event: Event, orders: Orders) -> bool {
        if !orders.has_seq_cst() {
            return true;
        }
        let Event {
            location, index, ..
        } = event;
        let own = |pool: &Self, link| pool.view(Holder::Process(slot)).past(link);
        let earlier = |pool: &Self, link| {
            let message = &pool.history(location)[index - usize::from(event.writes)];
            message.view.past(link)
        };
        let fences = own(self, Link::Fences);
        if !self.precede(&fences, event, |past| &past.fence) {
            return false;
        }
        let mut reach = event.mark(orders);
        reach.join(&match event.writes {
            true => earlier(self, Link::BeforeWrite),
            false => earlier(self, Link::FencesBeforeRead),
        });
        let mut past = Past::default();
        if event.is_seq_cst {
            past = own(self, Link::Run(location)).with(&own(self, Link::BeforeAccessTo(location)));
            if event.writes {
                past.join(&reach);
            }
            if !self.precede(&past, event, |past| &past.access) {
                return false;
            }
        }
        let (fences, before_write, fences_before_write) = (
            own(self, Link::Fences),
            earlier(self, Link::BeforeWrite),
            earlier(self, Link::FencesBeforeWrite),
        );
        self.edit_view(slot, |view| {
            if orders.seq_cst_fences {
                view.extend(Link::BeforeFence, &reach);
            }
            view.note_access(location, &past, orders);
            view.extend(Link::Run(location), &past);
        });
        let all = past.with(&fences).with(&before_write);
        let fences = fences.with(&fences_before_write);
        for (offset, message) in self.history_mut(location)[index..].iter_mut().enumerate() {
            message.view.extend(Link::BeforeWrite, &all);
            message.view.extend(Link::FencesBeforeWrite, &fences);
            if event.writes || offset > 0 {
                message.view.extend(Link::FencesBeforeRead, &fences);
            }
        }
        true
    }

    /// Puts a set of events before all that the later messages lead to, unless that closes a cycle.
    fn precede(&mut self, events: &Past, event: Event, part: fn(&Past) -> &Stamps) -> bool {
        let is_later = |past: &Past| part(past).get(event.location) > stamp_of(event.index);
        if is_later(events) {
            return false;
        }
        let lacks = |pair: &(Link, Past)| is_later(&pair.1) && !events.is_within(&pair.1);
        self.change_views(
            |view| view.pasts().iter().any(lacks),
            |view| {
                view.edit_pasts(|pasts| {
                    let later = pasts.iter_mut().filter(|past| is_later(&past.1));
                    later.for_each(|pair| pair.1.join(events));
                })
            },
        );
        true
    }
}

impl View {
    /// The process has accessed the variable, and this is the past of that access.
    fn note_access(&mut self, location: Location, past: &Past, orders: Orders) {
        let link = Link::BeforeAccessTo(location);
        if orders.seq_cst_fences {
            self.extend(Link::BeforeFence, &self.past(link));
        }
        if orders.seq_cst_accesses {
            self.extend(link, &self.past(Link::Fences).with(past));
        }
    }
}
