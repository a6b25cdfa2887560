//! The model copies plain arrays and records in and out of a call, where GNAT passes most by
//! reference. That is a gap wherever the difference can show.

use deadlock_model::FunctionId;

use super::Lowerer;
use super::calls::Passed;
use super::places::Lvalue;
use crate::semantics::{Call, Shape};
use crate::syntax::Node;

pub(super) struct Copied<'a> {
    at: &'a Node,
    callee: FunctionId,
    /// Other code can name the actual.
    is_shared: bool,
}

impl<'a> Lowerer<'a> {
    pub(super) fn note_copies(
        &mut self,
        call: &Call<'a>,
        passed: &Passed,
        at: &'a Node,
        callee: FunctionId,
    ) {
        for result in &passed.results {
            let ty = call.profile.parameters[result.position].ty;
            let is_shared = !matches!(result.place, Lvalue::Local(..));
            if matches!(self.names.shape(ty), Shape::Array(_) | Shape::Record)
                && (is_shared || self.body.handlers.exist)
            {
                self.suspicions.copies.push(Copied {
                    at,
                    callee,
                    is_shared,
                });
            }
        }
    }

    pub(super) fn count_visible_copies(&mut self, raises: &[bool], synchronizes: &[bool]) {
        for own in std::mem::take(&mut self.suspicions.copies) {
            let callee = own.callee.0 as usize;
            if raises[callee] || (own.is_shared && synchronizes[callee]) {
                let detail = "What it writes to a parameter is seen only once it returns.";
                self.names.gap(own.at, detail);
            }
        }
    }
}
