//! The variable in which a periodic loop keeps its next release time.
//!
//! It changes in every turn, and would keep the loop from being a wait although it decides nothing.

use deadlock_model::Expr;

use super::Lowerer;
use super::places::Lvalue;
use crate::semantics::Placed;
use crate::syntax::{Kind, Node};

/// Whether anything but a delay and its own assignments uses the name.
fn is_consulted(name: &Node, within: &Node) -> bool {
    let mut is_found = false;
    within.walk(&mut |node| {
        is_found |= node.name == name.name;
        let is_update = node.kind == Kind::AssignmentStatement && node.part(0).name == name.name;
        !is_found && !is_update && node.kind != Kind::Delay
    });
    is_found
}

impl<'a> Lowerer<'a> {
    /// Gives up on the value of each such variable, and notes its assignments as idle.
    pub(super) fn forget_release_times(&mut self, whole: Placed<'a>, body: &'a Node) {
        for statement in body.all(Kind::AssignmentStatement) {
            let target = whole.with(statement.part(0));
            if target.node.kind != Kind::Identifier {
                continue;
            }
            let ty = self.names.type_of(target);
            if self
                .names
                .foreign_root(ty)
                .is_some_and(|name| name == "time")
                && !is_consulted(target.node, whole.node)
                && let place @ Lvalue::Local(..) = self.variable(target)
            {
                self.write(&place, Expr::Unknown);
                self.body.idle_targets.push(target.node.span);
            }
        }
    }
}
