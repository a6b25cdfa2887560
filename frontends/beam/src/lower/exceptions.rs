//! `try` and `catch`. An exception is the value `{Class, Reason}`, and its stack trace is empty.

use deadlock_model::{Expr, Failure, Handler, Instr, Pattern, Var};

use super::build::{self, NIL, atom, mismatch, tuple};
use super::clauses::Otherwise;
use super::{Goal, Lowerer};
use crate::tree::{Kind, Node};

/// An `after` section is lowered once for each way into it, so nested ones grow exponentially.
const MAX_CLEANUP_DEPTH: u32 = 4;

impl Lowerer<'_> {
    /// Emits `body` under a new handler, and gives the variable of its result.
    fn protect(&mut self, body: impl FnOnce(&mut Self, Goal)) -> (Var, Handler) {
        let (result, start) = (self.frame.fresh(), self.frame.code.label());
        body(self, Goal::Store(result));
        let (end, target) = (self.frame.code.label(), self.frame.code.label());
        let handler = Handler {
            start,
            end,
            exception: self.frame.fresh(),
            target,
        };
        self.frame.code.handle(handler);
        (result, handler)
    }

    pub(super) fn catch(&mut self, node: &Node, goal: Goal) {
        let mut join = self.frame.fork();
        let (result, handler) = self.protect(|this, goal| this.evaluate(&node.children[0], goal));
        self.deliver(Expr::Var(result), goal, node);
        self.leave(&mut join, node);

        self.frame.code.place(handler.target);
        let exception = Expr::Var(handler.exception);
        let exit = |reason| tuple([atom("EXIT"), reason]);
        let outcomes = ["throw", "exit", "error"].map(|class| {
            let reason = self.frame.fresh();
            let pattern = Pattern::Tuple([build::is_atom(class), Pattern::Bind(reason)].into());
            let value = match class {
                "throw" => Expr::Var(reason),
                "exit" => exit(Expr::Var(reason)),
                _ => exit(tuple([Expr::Var(reason), NIL])),
            };
            let (clause, target) = self.clause(vec![pattern]);
            (clause, (target, value))
        });
        let (clauses, outcomes): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
        self.switch(vec![exception.clone()], clauses, Failure::Crashes, node);
        self.emit(Instr::Raise(exception), node);
        for (target, value) in outcomes {
            self.frame.code.place(target);
            self.deliver(value, goal, node);
            self.leave(&mut join, node);
        }
        self.frame.meet(join);
    }

    pub(super) fn attempt(&mut self, node: &Node, goal: Goal) {
        let (parts, Some(cleanup)) = node.split_off_after() else {
            return self.attempt_without_cleanup(&node.children, node, goal);
        };
        let mut join = self.frame.fork();
        let (result, handler) =
            self.protect(|this, goal| this.attempt_without_cleanup(parts, node, goal));
        self.cleanup_depth += 1;
        self.block(cleanup, Goal::Discard);
        self.deliver(Expr::Var(result), goal, node);
        self.leave(&mut join, node);

        self.frame.code.place(handler.target);
        if self.cleanup_depth <= MAX_CLEANUP_DEPTH {
            self.block(cleanup, Goal::Discard);
        } else {
            self.gap(cleanup, "The code is nested too deeply.".into());
        }
        self.cleanup_depth -= 1;
        self.emit(Instr::Raise(Expr::Var(handler.exception)), node);
        self.leave(&mut join, node);
        self.frame.meet(join);
    }

    fn attempt_without_cleanup(&mut self, parts: &[Node], node: &Node, goal: Goal) {
        let first_catch = parts.iter().position(|part| part.kind == Kind::CatchClause);
        let (parts, catches) = parts.split_at(first_catch.unwrap_or(parts.len()));
        let (steps, clauses) = Node::split_at_keyword(parts);
        let mut join = self.frame.fork();
        let (result, handler) = if catches.is_empty() {
            let result = self.frame.fresh();
            self.sequence(steps, node, Goal::Store(result));
            (Expr::Var(result), None)
        } else {
            let (result, handler) = self.protect(|this, goal| this.sequence(steps, node, goal));
            (Expr::Var(result), Some(handler))
        };
        if clauses.is_empty() {
            self.deliver(result, goal, node);
        } else {
            let otherwise = Otherwise::Crash(mismatch("try_clause", result.clone()));
            self.select(vec![result], clauses, otherwise, node, goal);
        }
        self.leave(&mut join, node);
        if let Some(Handler {
            exception, target, ..
        }) = handler
        {
            self.frame.code.place(target);
            self.select(
                vec![Expr::Var(exception)],
                catches,
                Otherwise::Propagate(exception),
                node,
                goal,
            );
            self.leave(&mut join, node);
        }
        self.frame.meet(join);
    }
}
