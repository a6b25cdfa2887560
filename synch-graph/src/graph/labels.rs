//! A set of the labels of one function. That of a short function needs no allocation.

use deadlock_model::{Function, Label};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Debug, Default)]
pub(crate) struct Labels(SmallVec<[u64; 2]>);

impl Labels {
    /// It has room for the label after the last instruction.
    pub fn new(function: &Function) -> Self {
        Self(smallvec![0; function.code.len() / 64 + 1])
    }

    pub fn insert(&mut self, label: Label) {
        self.0[label as usize / 64] |= 1 << (label % 64);
    }

    pub fn contains(&self, label: Label) -> bool {
        (self.0.get(label as usize / 64)).is_some_and(|word| word & 1 << (label % 64) != 0)
    }
}
