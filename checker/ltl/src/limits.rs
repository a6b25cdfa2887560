//! Every bound on a formula and on its translation. They count work, never time.

/// A valuation is a `u64`.
pub(crate) const MAX_ATOMS: usize = 64;
/// Keeps every recursion over a formula within a thread's stack.
pub(crate) const MAX_DEPTH: usize = 200;
pub(crate) const MAX_STATES: usize = 10_000;
pub(crate) const MAX_EDGES: usize = 500_000;
/// Comparisons of two edges, in the tableau. Beyond it, the formula is too large.
pub(crate) const TABLEAU_WORK: usize = 300_000_000;
/// Comparisons of two edges, in one reduction. Beyond it, the automaton stays larger than it could be.
pub(crate) const REDUCTION_WORK: usize = 20_000_000;
/// Implications between subformulas. Beyond it, the formula stays larger than it could be.
pub(crate) const MAX_IMPLICATIONS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the automaton of this formula is too large: check its parts one at a time")]
pub struct TooLarge;

pub(crate) struct Budget(pub usize);

impl Budget {
    pub fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.0 = self.0.saturating_sub(work);
        if self.0 == 0 { Err(TooLarge) } else { Ok(()) }
    }
}
