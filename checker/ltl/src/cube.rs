//! Conjunctions of atoms and negated atoms.

use crate::limits::{Budget, TooLarge};

/// The valuations with every `required` bit set and every `forbidden` bit clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cube {
    pub required: u64,
    pub forbidden: u64,
}

impl Cube {
    pub(crate) const TRUE: Self = Self {
        required: 0,
        forbidden: 0,
    };

    #[inline]
    pub fn matches(self, valuation: u64) -> bool {
        valuation & self.required == self.required && valuation & self.forbidden == 0
    }

    pub(crate) fn literal(atom: usize, value: bool) -> Self {
        Self {
            required: u64::from(value) << atom,
            forbidden: u64::from(!value) << atom,
        }
    }

    pub(crate) fn atoms(self) -> u64 {
        self.required | self.forbidden
    }

    pub(crate) fn without(self, atom: usize) -> Self {
        Self {
            required: self.required & !(1 << atom),
            forbidden: self.forbidden & !(1 << atom),
        }
    }

    pub(crate) fn and(self, other: Self) -> Option<Self> {
        let (required, forbidden) = (
            self.required | other.required,
            self.forbidden | other.forbidden,
        );
        (required & forbidden == 0).then_some(Self {
            required,
            forbidden,
        })
    }

    pub(crate) fn implies(self, other: Self) -> bool {
        other.required & !self.required == 0 && other.forbidden & !self.forbidden == 0
    }

    /// Whether each valuation of this cube matches one of `cubes`.
    pub(crate) fn is_covered_by(
        self,
        cubes: &[Self],
        budget: &mut Budget,
    ) -> Result<bool, TooLarge> {
        budget.spend(cubes.len() + 1)?;
        let (mut required, mut forbidden) = (0, 0);
        for &cube in cubes.iter().filter(|cube| self.and(**cube).is_some()) {
            if self.implies(cube) {
                return Ok(true);
            }
            required |= cube.required;
            forbidden |= cube.forbidden;
        }
        // If no open atom occurs with both signs, falsifying each literal escapes every cube.
        let Some(atom) = bits((required & forbidden).into()).next() else {
            return Ok(false);
        };
        let halves = [true, false].map(|value| self.and(Self::literal(atom, value)));
        for half in halves.into_iter().flatten() {
            if !half.is_covered_by(cubes, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The positions of the set bits, lowest first.
pub(crate) fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
