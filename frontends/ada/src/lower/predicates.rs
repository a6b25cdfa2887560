//! The predicates of subtypes. They decide membership even where assertions are off.

use deadlock_model::Expr;

use super::Lowerer;
use super::code::truth;
use super::places::Lvalue;
use crate::bounds::MAX_PREDICATE_NESTING;
use crate::semantics::{Placed, Region, Role, TypeId};

impl Lowerer<'_> {
    /// Whether a value that passes a test satisfies the predicates of a subtype too.
    pub(super) fn and_predicates(&mut self, test: Expr, value: &Expr, ty: TypeId) -> Expr {
        let predicates = self.names.predicates(ty);
        if predicates.is_empty() {
            return test;
        }
        let result = self.code.new_var(test);
        for (name, predicate) in predicates {
            if self.body.open_predicates >= MAX_PREDICATE_NESTING {
                return self.unmodelled(predicate.node, "This predicate is nested too deeply.");
            }
            let scope = (self.names).add_scope(Region::Block, Some(predicate.env), None);
            let base = self.names.unconstrained(ty);
            let instance = self.names.add_implicit(scope, name, Role::Constant, base);
            let end = self.code.only_if(Expr::Var(result));
            (self.body.locals).insert(instance, Lvalue::Value(value.clone()));
            self.body.open_predicates += 1;
            let env = scope.env();
            let holds = self.condition(Placed { env, ..predicate });
            self.body.open_predicates -= 1;
            self.code.assign(result, holds);
            self.code.place(end);
        }
        Expr::Var(result)
    }

    pub(super) fn satisfies_predicates(&mut self, value: &Expr, ty: TypeId) -> Expr {
        self.and_predicates(truth(true), value, ty)
    }
}
