//! Expands states from the cache alone, which any number of threads can do at once.

use std::ops::Range;

use super::ample::{Members, ample_set};
use super::cache::Cache;
use super::cells::{Code, Column, Legend};
use super::offer::{Effect, Independence, Offer};
use super::store::{self, StateId, Store};
use crate::reduction::futures::Threats;

/// Buffers for making the successors of one row.
#[derive(Default)]
pub(super) struct Rows {
    pub row: Vec<Code>,
    next: Vec<Code>,
    packed: Vec<u8>,
}

impl Rows {
    pub fn packed_with(&mut self, writes: &[(Column, Code)]) -> &[u8] {
        self.next.clone_from(&self.row);
        for &(column, code) in writes {
            if self.next.len() <= column as usize {
                self.next.resize(column as usize + 1, 0);
            }
            self.next[column as usize] = code;
        }
        self.packed.clear();
        store::pack(&self.next, &mut self.packed);
        &self.packed
    }
}

/// The processes whose macro steps are followed, by their position among the offers.
#[derive(Clone, Copy)]
pub(super) enum Chosen {
    All,
    One(usize),
    Some(Members),
}

impl Chosen {
    pub fn is_everything(self) -> bool {
        matches!(self, Self::All)
    }

    pub fn effects<'o>(self, offers: &[&'o Offer]) -> impl Iterator<Item = &'o Effect> {
        self.offers(offers).flat_map(|offer| &offer.effects)
    }

    pub fn offers<'o>(self, offers: &[&'o Offer]) -> impl Iterator<Item = &'o Offer> {
        let is_chosen = move |index: usize| match self {
            Self::All => true,
            Self::One(number) => number == index,
            Self::Some(members) => members >> index & 1 == 1,
        };
        let chosen = (offers.iter().enumerate()).filter(move |(index, _)| is_chosen(*index));
        chosen.map(|(_, offer)| *offer)
    }
}

pub(super) fn goes_alone(offer: &Offer) -> bool {
    offer.independence == Independence::Full && !offer.is_visible
}

/// Without threats there is no reduction.
pub(super) fn choose(offers: &[&Offer], threats: Option<&Threats>) -> Chosen {
    let Some(threats) = threats else {
        return Chosen::All;
    };
    match offers.iter().position(|offer| goes_alone(offer)) {
        Some(index) => Chosen::One(index),
        None => ample_set(offers, threats).map_or(Chosen::All, Chosen::Some),
    }
}

pub(super) fn may_expire(offers: &[&Offer]) -> bool {
    offers.iter().all(|offer| !offer.can_run) && offers.iter().any(|offer| offer.has_deadline)
}

pub(crate) struct Reader<'s> {
    pub(super) legend: &'s Legend,
    pub(super) cache: &'s Cache,
    pub(super) threats: Option<&'s Threats>,
    pub(super) store: &'s Store,
}

pub(crate) enum Target {
    Known(StateId),
    /// Its hash, and where it is among the bytes of the batch.
    New(u64, Range<usize>),
}

/// The successors of some consecutive states.
#[derive(Default)]
pub(crate) struct Batch {
    /// For each state its targets and whether they are all, or `None` if the cache cannot say.
    pub states: Vec<Option<(Range<usize>, bool)>>,
    pub targets: Vec<Target>,
    pub bytes: Vec<u8>,
}

impl Reader<'_> {
    pub fn expand(&self, ids: Range<StateId>, batch: &mut Batch) {
        batch.states.clear();
        batch.targets.clear();
        batch.bytes.clear();
        let (mut rows, mut offers) = (Rows::default(), Vec::new());
        for id in ids {
            self.store.unpack(id, &mut rows.row);
            if self.gather(&rows.row, &mut offers).is_none() {
                batch.states.push(None);
                continue;
            }
            let (chosen, start) = (choose(&offers, self.threats), batch.targets.len());
            for effect in chosen.effects(&offers) {
                let packed = rows.packed_with(&effect.writes);
                let hash = store::hash(packed);
                let known = self.store.find(packed, hash).map(Target::Known);
                batch.targets.push(known.unwrap_or_else(|| {
                    batch.bytes.extend_from_slice(packed);
                    Target::New(hash, batch.bytes.len() - packed.len()..batch.bytes.len())
                }));
            }
            let targets = start..batch.targets.len();
            batch.states.push(Some((targets, chosen.is_everything())));
        }
    }

    /// `None` if the state needs the transition function.
    fn gather<'o>(&'o self, row: &[Code], offers: &mut Vec<&'o Offer>) -> Option<()> {
        offers.clear();
        if self.legend.may_have_twins(row) {
            return None;
        }
        for slot in self.legend.living(row) {
            let offer = self.cache.find(*slot, row, self.legend);
            let offer = offer.filter(|offer| !offer.needs_review)?;
            offers.push(offer);
            if self.threats.is_some() && goes_alone(offer) {
                break;
            }
        }
        (!may_expire(offers)).then_some(())
    }
}
