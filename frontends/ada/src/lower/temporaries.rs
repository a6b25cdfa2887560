//! Controlled results that are only passed on or selected from. They end with their statement.

use deadlock_model::{Expr, Instr, Var};

use super::Lowerer;
use super::code::truth;
use super::places::Lvalue;
use crate::semantics::{Meaning, Placed, TypeId, Want};

pub(super) struct Temporary {
    /// False where the evaluation has not got to the call.
    exists: Var,
    place: Lvalue,
    ty: TypeId,
}

impl<'a> Lowerer<'a> {
    /// As [`Self::place`], for an operand that nothing takes over.
    pub(super) fn borrowed(&mut self, placed: Placed<'a>, wanted: TypeId) -> Lvalue {
        let place = self.place(placed, wanted);
        let Lvalue::Value(value) = &place else {
            return place;
        };
        if !self.names.contents(wanted).controlled {
            return place;
        }
        let Meaning::Call(call) = self.names.meaning(placed, Want::Value(wanted)) else {
            return place;
        };
        if self.body.temporaries.is_none() {
            let detail = "The end of this controlled result is not followed.";
            self.names.gap(placed.node, detail);
            return place;
        }
        let (place, exists) = (self.temporary(), self.code.unused_var());
        self.write(&place, value.clone());
        self.code.assign(exists, truth(true));
        self.body
            .temporaries
            .get_or_insert_default()
            .push(Temporary {
                exists,
                place: place.clone(),
                ty: call.result,
            });
        place
    }

    /// Finalizes the temporaries of an expression or a simple statement, however it ends.
    pub(super) fn with_temporaries(&mut self, write: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.body.temporaries.is_some() {
            return write(self);
        }
        self.body.temporaries = Some(Vec::new());
        let (position, start) = (self.code.position(), self.code.label());
        let result = write(self);
        let all = self.body.temporaries.take().unwrap_or_default();
        if all.is_empty() {
            return result;
        }
        let result = self.code.fix(result);
        for temporary in &all {
            (self.code).insert(
                position,
                start,
                Instr::Assign(temporary.exists, truth(false)),
            );
        }
        self.on_exception(start, |this| this.finalize_temporaries(&all));
        self.finalize_temporaries(&all);
        result
    }

    fn finalize_temporaries(&mut self, all: &[Temporary]) {
        for temporary in all.iter().rev() {
            let end = self.code.only_if(Expr::Var(temporary.exists));
            self.finalize(&temporary.place, temporary.ty);
            self.code.place(end);
        }
    }
}
