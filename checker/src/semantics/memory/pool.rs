//! The messages and the views of weak memory (Kang and others, POPL 2017).
//!
//! A timestamp is a position in the modification order of its variable, so pools that order
//! everything alike are equal.

use std::ops::Range;
use std::rc::Rc;

use deadlock_model::Value;

use smallvec::SmallVec;

use super::View;
use super::races::AccessId;
use super::stamps::{Location, Stamp, Stamps, stamp_of};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Message {
    pub value: Value,
    pub view: View,
    /// It updates the message before it, so no write can come between them.
    pub is_glued: bool,
    /// The processes that have declined to read it, sorted.
    pub declined_by: SmallVec<[u32; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Holder {
    Process(u32),
    /// What its relaxed reads have seen, for its next acquire fence.
    Acquirable(u32),
    /// Its view at its last release fence, for its relaxed writes.
    Released(u32),
    /// Its view at its last release of this variable.
    ReleasedAt(u32, Location),
    /// A process that has ended, for whoever joins it.
    Ended(u32),
    /// What a lock, the fences, a master's dependents or a variable without a history hand on.
    SyncObject(Value),
}

impl Holder {
    /// The living process that it is a part of.
    pub fn process(self) -> Option<u32> {
        match self {
            Self::Process(slot)
            | Self::Acquirable(slot)
            | Self::Released(slot)
            | Self::ReleasedAt(slot, _) => Some(slot),
            Self::Ended(_) | Self::SyncObject(_) => None,
        }
    }
}

/// A write that a replica set can repeat, in the gap that its view names and in any later one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Offer {
    pub location: Location,
    pub value: Value,
    pub view: View,
    /// While derivations are kept, the number of its own.
    pub derivation: usize,
}

/// Every list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pool {
    /// A variable that is not here has one message, whose view is empty.
    histories: Vec<(Location, Rc<Vec<Message>>)>,
    /// A view that is not here is empty.
    views: Vec<(Holder, View)>,
    pub offers: Vec<Offer>,
    /// Those that some process does not know of, and so could race with.
    pub accesses: Vec<AccessId>,
}

impl Pool {
    pub fn history(&self, location: Location) -> &[Message] {
        let found = self.histories.iter().find(|history| history.0 == location);
        found.map_or(&[], |pair| &pair.1)
    }

    /// The history must be open.
    pub fn history_mut(&mut self, location: Location) -> &mut Vec<Message> {
        let history = self
            .histories
            .iter_mut()
            .find(|history| history.0 == location);
        Rc::make_mut(&mut history.expect("the history is open").1)
    }

    pub fn locations(&self) -> impl Iterator<Item = Location> + '_ {
        self.histories.iter().map(|history| history.0)
    }

    pub fn holders(&self) -> impl Iterator<Item = Holder> + '_ {
        self.views.iter().map(|view| view.0)
    }

    pub fn messages(&self) -> impl Iterator<Item = &Message> {
        self.histories.iter().flat_map(|history| history.1.iter())
    }

    pub fn view(&self, holder: Holder) -> View {
        let found = self.views.binary_search_by_key(&holder, |view| view.0);
        found.map_or_else(|_| View::default(), |index| self.views[index].1.clone())
    }

    /// Those of the messages, and then those that are held.
    pub fn views(&self) -> impl Iterator<Item = &View> {
        (self.messages().map(|message| &message.view)).chain(self.views.iter().map(|view| &view.1))
    }

    /// Whether the two processes have the same views, and have declined the same messages.
    pub fn treats_alike(&self, a: u32, b: u32) -> bool {
        let swapped = |slot| if slot == a { b } else { a };
        let own = (self.views.iter()).filter(|view| [Some(a), Some(b)].contains(&view.0.process()));
        let mut pairs = own.map(|(holder, view)| match *holder {
            Holder::Process(slot) => (Holder::Process(swapped(slot)), view),
            Holder::Acquirable(slot) => (Holder::Acquirable(swapped(slot)), view),
            Holder::Released(slot) => (Holder::Released(swapped(slot)), view),
            Holder::ReleasedAt(slot, at) => (Holder::ReleasedAt(swapped(slot), at), view),
            other => (other, view),
        });
        pairs.all(|(other, view)| self.view(other) == *view)
            && (self.messages())
                .all(|message| message.declined_by.contains(&a) == message.declined_by.contains(&b))
    }

    pub fn set_view(&mut self, holder: Holder, view: View) {
        match self.views.binary_search_by_key(&holder, |view| view.0) {
            Ok(index) if view.is_empty() => drop(self.views.remove(index)),
            Ok(index) => self.views[index].1 = view,
            Err(_) if view.is_empty() => {}
            Err(index) => self.views.insert(index, (holder, view)),
        }
    }

    pub fn acquire(&mut self, holder: Holder, other: &View) {
        let mut view = self.view(holder);
        view.join(other);
        self.set_view(holder, view);
    }

    /// Starts the history of a variable with its present value, unless it has one.
    pub fn open(&mut self, location: Location, value: Value) {
        self.open_with(location, value, View::default());
    }

    pub fn open_with(&mut self, location: Location, value: Value, view: View) {
        if let Err(index) = self
            .histories
            .binary_search_by_key(&location, |history| history.0)
        {
            let first = Message {
                value,
                view,
                is_glued: false,
                declined_by: SmallVec::new(),
            };
            self.histories.insert(index, (location, vec![first].into()));
        }
    }

    /// The positions of the messages that a process with this view may read.
    pub fn readable(&self, view: &View, location: Location) -> Range<usize> {
        usize::from(view.get(location)).div_ceil(2)..self.history(location).len()
    }

    /// Whether a write can come directly after the message at this position.
    pub fn has_room(&self, location: Location, index: usize) -> bool {
        let next = self.history(location).get(index + 1);
        next.is_none_or(|message| !message.is_glued)
    }

    /// The positions of the messages after which a process with this view may write.
    pub fn gaps(&self, view: &View, location: Location) -> impl Iterator<Item = usize> + use<'_> {
        let ahead = usize::from(view.get(location) / 2)..self.history(location).len();
        ahead.filter(move |index| self.has_room(location, *index))
    }

    pub fn read(&mut self, reader: Holder, location: Location, index: usize) {
        let view = self.history(location)[index].view.clone();
        self.acquire(reader, &view);
    }

    /// Puts a message into the gap after the one at `after`. Whatever a replica set has written there
    /// comes before it, unless it is glued.
    pub fn write(
        &mut self,
        writer: Holder,
        (location, after): (Location, usize),
        value: Value,
        is_glued: bool,
    ) {
        let last_before = stamp_of(after) + Stamp::from(!is_glued);
        self.renumber(
            |view| view.get(location) > last_before,
            |view| view.set(location, view.get(location) + 2),
        );
        let mut view = self.view(writer);
        view.set(location, stamp_of(after + 1));
        self.set_view(writer, view.clone());
        let messages = self.history_mut(location);
        let message = Message {
            value,
            view,
            is_glued,
            declined_by: SmallVec::new(),
        };
        messages.reserve_exact(1);
        messages.insert(after + 1, message);
    }

    /// Drops the messages below the floor, whose stamps are even.
    pub fn drop_below(&mut self, floor: &Stamps) {
        for (location, history) in &mut self.histories {
            if let count @ 1.. = usize::from(floor.get(*location) / 2) {
                let mut kept = history[count..].to_vec();
                kept[0].is_glued = false;
                *history = kept.into();
            }
        }
        self.renumber(|view| !view.is_empty(), |view| view.lower(floor));
        self.histories.retain(|history| !is_bare(&history.1));
    }

    pub fn has_bare_history(&self) -> bool {
        self.histories.iter().any(|history| is_bare(&history.1))
    }

    /// Forgets that the variable has ever had another value.
    pub fn close(&mut self, location: Location) {
        self.histories.retain(|history| history.0 != location);
        self.offers.retain(|offer| offer.location != location);
        self.renumber(|view| view.get(location) > 0, |view| view.set(location, 0));
    }

    pub fn renumber(
        &mut self,
        is_affected: impl Fn(&Stamps) -> bool,
        change: impl Fn(&mut Stamps),
    ) {
        let change = |stamps: &mut Stamps| {
            if is_affected(stamps) {
                change(stamps);
            }
        };
        self.change_views(
            |view| view.has_stamps(&is_affected),
            |view| view.change_stamps(change),
        );
    }

    /// Changes each view that is affected, and shares the histories that have none.
    pub fn change_views(
        &mut self,
        is_affected: impl Fn(&View) -> bool,
        change: impl Fn(&mut View),
    ) {
        let histories = self.histories.iter_mut().map(|history| &mut history.1);
        let in_messages = histories
            .filter(|history| history.iter().any(|message| is_affected(&message.view)))
            .flat_map(Rc::make_mut)
            .map(|message| &mut message.view);
        let in_offers = self.offers.iter_mut().map(|offer| &mut offer.view);
        let held = self.views.iter_mut().map(|view| &mut view.1);
        for view in in_messages.chain(in_offers).chain(held) {
            if is_affected(view) {
                change(view);
            }
        }
        self.views.retain(|view| !view.1.is_empty());
    }
}

/// Whether it says no more than the variable's value does.
fn is_bare(history: &[Message]) -> bool {
    matches!(history, [only] if only.view.is_empty() && only.declined_by.is_empty())
}
