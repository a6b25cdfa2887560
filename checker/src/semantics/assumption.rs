//! The guesses that a run makes inside its steps.

use deadlock_model::Interner;

use crate::Assumption;

/// A set of assumptions, by their numbers in one search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Assumed(u64);

impl Assumed {
    /// A callback's catch-all clause was taken only because unknown data fitted no other.
    pub const CATCH_ALL: Self = Self(1 << 63);
    /// It stands for each assumption that has found no room.
    pub const UNLISTED: Self = Self(1 << 62);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Assumed {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Default)]
pub(crate) struct Assumptions(Interner<Assumption>);

impl Assumptions {
    pub fn add(&mut self, assumption: Assumption, set: &mut Assumed) {
        set.0 |= 1 << self.0.insert_full(assumption).0.min(62);
    }

    pub fn of(&self, set: Assumed) -> impl Iterator<Item = Assumption> {
        let numbered = (0..62).zip(&self.0);
        numbered
            .filter_map(move |(bit, assumption)| set.has(Assumed(1 << bit)).then_some(*assumption))
    }
}
