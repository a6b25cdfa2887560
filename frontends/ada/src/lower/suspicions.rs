//! Places that are gaps or not, by what the rest of the program turns out to do.

use deadlock_model::{FunctionId, Span};

use super::{Lowerer, copies, elaboration};
use crate::semantics::TypeId;
use crate::syntax::Node;

#[derive(Default)]
pub(super) struct Suspicions<'a> {
    /// Each allocator of a controlled type, with the function that finalizes its object.
    pub allocations: Vec<(&'a Node, FunctionId)>,
    /// The bodies of `Adjust` and `Finalize`, and the functions that have a raise statement.
    pub cleaners: Vec<(&'a Node, FunctionId)>,
    pub raisers: Vec<usize>,
    /// The comparisons and conversions of real numbers, and whether any arithmetic gives one.
    pub real_tests: Vec<&'a Node>,
    pub rounds: bool,
    /// The loops that wait without a call or a delay.
    pub bare_loops: Vec<Span>,
    pub copies: Vec<copies::Copied<'a>>,
    /// Where a class-wide object is made or finalized, and its root.
    pub class_wide: Vec<(Span, TypeId)>,
    pub elaborations: Vec<Vec<elaboration::Event<'a>>>,
}

impl Lowerer<'_> {
    /// Once every function is written.
    pub(super) fn count_suspicions(&mut self) {
        let raises = self.functions_that_reach(self.suspicions.raisers.clone());
        let synchronizes = self.functions_that_synchronize();
        self.count_late_finalizations(&synchronizes);
        self.count_failing_cleaners(&raises);
        self.count_visible_copies(&raises, &synchronizes);
        self.count_rounding();
        self.count_bare_loops();
        self.count_hidden_components();
        self.count_early_uses();
    }
}
