//! Counts the adjustments and finalizations that the model leaves out.

use super::{Job, Lowerer};
use crate::semantics::TypeId;
use crate::syntax::Node;
use rustc_hash::FxHashSet;

impl<'a> Lowerer<'a> {
    pub(super) fn note_allocation(&mut self, at: &'a Node, ty: TypeId, is_local: bool) {
        if is_local && self.names.contents(ty).controlled {
            return self
                .names
                .gap(at, "Its finalization is followed only if it is freed.");
        }
        let base = self.names.base(ty);
        let job = if self.names.is_class_wide(ty) {
            let root = self.names.root_operation(ty, "finalize");
            root.map(|root| Job::Dispatch(root, base))
        } else {
            let is_controlled = self.names.contents(base).controlled;
            let declaration = self.names.declaration_of(base).filter(|_| is_controlled);
            declaration.map(|_| Job::Finalize(base))
        };
        let allocation = job.map(|job| (at, self.request(job)));
        self.suspicions.allocations.extend(allocation);
    }

    /// An object that is not freed is finalized with its access type, which the model leaves out.
    pub(super) fn count_late_finalizations(&mut self, synchronizes: &[bool]) {
        for (at, finalizer) in std::mem::take(&mut self.suspicions.allocations) {
            if synchronizes[finalizer.0 as usize] {
                let detail = "Its finalization synchronizes, and is followed only if it is freed.";
                self.names.gap(at, detail);
            }
        }
    }

    pub(super) fn note_class_wide(&mut self, ty: TypeId) {
        if self.names.is_class_wide(ty) {
            self.suspicions
                .class_wide
                .push((self.code.span, self.names.base(ty)));
        }
    }

    /// Only the `Adjust` and `Finalize` of a class-wide object itself are dispatched to.
    pub(super) fn count_hidden_components(&mut self) {
        let mut roots = FxHashSet::default();
        for tag in self.tags.clone() {
            let is_controlled = self.names.is_controlled(tag);
            let mut parts = self.names.types_within(tag).into_iter().skip(1);
            let has_parts = parts.any(|part| self.names.is_controlled(part));
            for ancestor in self.names.ancestors(tag).iter() {
                let is_missed =
                    has_parts || (is_controlled && !self.names.is_controlled(*ancestor));
                roots.extend(is_missed.then_some(*ancestor));
            }
        }
        for (span, ty) in std::mem::take(&mut self.suspicions.class_wide) {
            if roots.contains(&ty) {
                let detail = "The controlled parts of a class-wide object are not followed.";
                self.names.gap_at(span, detail);
            }
        }
    }

    pub(super) fn count_failing_cleaners(&mut self, raises: &[bool]) {
        for (at, function) in std::mem::take(&mut self.suspicions.cleaners) {
            if raises[function.0 as usize] {
                let detail = "If it raises an exception, the other objects are not followed.";
                self.names.gap(at, detail);
            }
        }
    }
}
