//! Expressions whose value nobody needs. Only their calls and their checks stay.

use super::Lowerer;
use super::certainty::as_int;
use super::places::Lvalue;
use crate::semantics::{Meaning, Placed, TypeId, Want};
use deadlock_model::{Expr, Instr, Literal, MemoryOp, Op, Prim};

/// Whether a range, an index or a division in it can raise an exception.
pub(super) fn can_fail(instr: &Instr) -> bool {
    let mut is_found = false;
    instr.walk_operands(&mut |expr| {
        let is_index = |key: &Expr| !matches!(key, Expr::Literal(Literal::Atom(_)));
        is_found |= match expr {
            Expr::Prim(Prim::Component, items) => is_index(&items[0]),
            Expr::Prim(Prim::Address, items) => {
                is_index(&items[1]) || matches!(items[0], Expr::Var(_))
            }
            Expr::Prim(Prim::Quotient | Prim::Modulo | Prim::Remainder, items) => {
                as_int(&items[1]).is_none_or(|divisor| divisor == 0)
            }
            Expr::Prim(Prim::Within | Prim::Trusted | Prim::Fitting | Prim::ParseInteger, _) => {
                true
            }
            _ => false,
        };
    });
    is_found
}

impl<'a> Lowerer<'a> {
    /// Takes back the code since a position if it only computes values that nobody needs.
    pub(super) fn drop_if_idle(&mut self, start: usize) {
        let is_idle = |instr: &Instr| match instr {
            Instr::Op { op, .. } => matches!(op, Op::Unknown | Op::Memory(MemoryOp::Load(_))),
            Instr::Call { callee, .. } => {
                matches!(**callee, deadlock_model::Callee::Foreign { .. })
            }
            _ => matches!(instr, Instr::Assign(..)),
        };
        let code = self.code.since(start);
        if code.iter().all(|instr| is_idle(instr) && !can_fail(instr)) {
            self.code.truncate(start);
        }
    }

    /// Evaluates an expression for what its calls do.
    pub(super) fn evaluate(&mut self, placed: Placed<'a>) {
        let start = self.code.position();
        match self.place(placed, TypeId::UNKNOWN) {
            Lvalue::Slice(..) => {}
            place => {
                let value = place.address().unwrap_or_else(|| self.read(&place));
                let is_indexed = matches!(self.names.meaning(placed, Want::ANY), Meaning::Index);
                let value = if is_indexed {
                    self.read(&place.exclusive())
                } else {
                    value
                };
                let position = self.code.position();
                self.code.fix(value);
                if !self.code.since(position).iter().any(can_fail) {
                    self.code.truncate(position);
                }
            }
        }
        self.drop_if_idle(start);
    }
}
