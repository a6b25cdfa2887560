//! What a process knows of, and what a message or a lock hands on.

use std::rc::Rc;

use super::races::AccessId;
use super::seq_cst::{Link, Past};
use super::stamps::{Location, Stamp, Stamps};
use crate::semantics::state::insert_sorted;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct View {
    /// The oldest message of each variable that may still be read.
    pub stamps: Stamps,
    /// `None` if it is empty, as it always is under plain Release-Acquire.
    rest: Option<Rc<Rest>>,
}

/// Both lists are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Rest {
    /// The accesses that happen before.
    known: Vec<AccessId>,
    pasts: Vec<(Link, Past)>,
}

impl View {
    pub fn is_empty(&self) -> bool {
        self.stamps.is_empty() && self.rest.is_none()
    }

    pub fn get(&self, location: Location) -> Stamp {
        self.stamps.get(location)
    }

    pub fn set(&mut self, location: Location, stamp: Stamp) {
        self.stamps.set(location, stamp);
    }

    /// Takes in all of the other that synchronization passes on.
    pub fn join(&mut self, other: &Self) {
        self.stamps.join(&other.stamps);
        other.known().iter().for_each(|number| self.learn(*number));
        for (link, past) in other.passed_on() {
            self.extend(*link, past);
        }
    }

    /// Whether the other would gain nothing by joining it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.stamps.is_within(&other.stamps)
            && self.known().iter().all(|number| other.knows(*number))
            && (self.passed_on()).all(|(link, past)| past.is_within(&other.past(*link)))
    }

    pub fn known(&self) -> &[AccessId] {
        self.rest.as_ref().map_or(&[], |rest| &rest.known)
    }

    pub fn knows(&self, access: AccessId) -> bool {
        self.known().binary_search(&access).is_ok()
    }

    pub fn learn(&mut self, access: AccessId) {
        if !self.knows(access) {
            self.edit(|rest| insert_sorted(&mut rest.known, access));
        }
    }

    pub fn forget(&mut self, accesses: &[AccessId]) {
        self.edit(|rest| rest.known.retain(|number| !accesses.contains(number)));
    }

    pub fn pasts(&self) -> &[(Link, Past)] {
        self.rest.as_ref().map_or(&[], |rest| &rest.pasts)
    }

    fn passed_on(&self) -> impl Iterator<Item = &(Link, Past)> {
        self.pasts().iter().filter(|past| past.0.is_passed_on())
    }

    pub fn past(&self, link: Link) -> Past {
        let found = self.pasts().iter().find(|past| past.0 == link);
        found.map(|pair| pair.1.clone()).unwrap_or_default()
    }

    pub fn extend(&mut self, link: Link, more: &Past) {
        let mut past = self.past(link);
        if !more.is_within(&past) {
            past.join(more);
            self.edit_pasts(|pasts| {
                pasts.retain(|past| past.0 != link);
                insert_sorted(pasts, (link, past));
            });
        }
    }

    pub fn edit_pasts(&mut self, change: impl FnOnce(&mut Vec<(Link, Past)>)) {
        self.edit(|rest| {
            change(&mut rest.pasts);
            (rest.pasts).retain(|(link, past)| !past.is_empty() || matches!(link, Link::Run(_)));
        });
    }

    pub fn has_stamps(&self, test: impl Fn(&Stamps) -> bool) -> bool {
        test(&self.stamps) || (self.pasts().iter()).any(|past| past.1.parts().any(&test))
    }

    pub fn change_stamps(&mut self, change: impl Fn(&mut Stamps)) {
        change(&mut self.stamps);
        if !self.pasts().is_empty() {
            self.edit_pasts(|pasts| {
                (pasts.iter_mut()).for_each(|past| past.1.parts_mut().for_each(&change));
            });
        }
    }

    fn edit(&mut self, change: impl FnOnce(&mut Rest)) {
        let rest = Rc::make_mut(self.rest.get_or_insert_default());
        change(rest);
        if *rest == Rest::default() {
            self.rest = None;
        }
    }
}
