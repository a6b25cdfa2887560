//! A position in the history of each variable.

use smallvec::SmallVec;

/// A variable, numbered in the order in which the search met it.
pub(crate) type Location = usize;

/// `2n` is the `n`th message of a history, and `2n + 1` the gap after it, which the slides call `n+`.
pub(crate) type Stamp = u8;

/// The most messages of one variable that stamps can tell apart.
pub(crate) const MAX_MESSAGES: usize = Stamp::MAX as usize / 2;

pub(crate) fn stamp_of(index: usize) -> Stamp {
    2 * index as Stamp
}

/// A stamp for each location. Zeros at the end are left out, so that equal stamps look alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamps(SmallVec<[Stamp; 16]>);

impl Stamps {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, location: Location) -> Stamp {
        self.0.get(location).copied().unwrap_or(0)
    }

    pub fn set(&mut self, location: Location, stamp: Stamp) {
        self.widen(location + 1);
        self.0[location] = stamp;
        self.trim();
    }

    pub fn join(&mut self, other: &Self) {
        self.widen(other.0.len());
        for (byte, other) in self.0.iter_mut().zip(&other.0) {
            *byte = (*byte).max(*other);
        }
    }

    pub fn meet(&mut self, other: &Self) {
        self.0.truncate(other.0.len());
        for (byte, other) in self.0.iter_mut().zip(&other.0) {
            *byte = (*byte).min(*other);
        }
        self.trim();
    }

    /// Makes each stamp count from that of the floor.
    pub fn lower(&mut self, floor: &Self) {
        for (byte, floor) in self.0.iter_mut().zip(&floor.0) {
            *byte = byte.saturating_sub(*floor);
        }
        self.trim();
    }

    pub fn is_within(&self, other: &Self) -> bool {
        (self.0.iter().enumerate()).all(|(location, stamp)| *stamp <= other.get(location))
    }

    pub fn sum(&self) -> usize {
        self.0.iter().map(|stamp| usize::from(*stamp)).sum()
    }

    fn widen(&mut self, length: usize) {
        if self.0.len() < length {
            self.0.resize(length, 0);
        }
    }

    fn trim(&mut self) {
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }
}
