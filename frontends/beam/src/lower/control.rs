//! Sequences, matches, branches and `receive`.

use deadlock_model::{Expr, Failure, Instr, Label, Literal, Receive, Timeout, TimeoutKind};

use super::build::{self, atom, mismatch};
use super::calls::called_name;
use super::clauses::Otherwise;
use super::{Goal, Lowerer, patterns};
use crate::tree::{Extent, Kind, Node};

impl Lowerer<'_> {
    pub(super) fn block(&mut self, node: &Node, goal: Goal) {
        self.sequence(&node.children, node, goal);
    }

    pub(super) fn sequence(&mut self, steps: &[Node], node: &Node, goal: Goal) {
        let Some((last, earlier)) = steps.split_last() else {
            return self.deliver(Expr::Unknown, goal, node);
        };
        earlier
            .iter()
            .for_each(|step| self.evaluate(step, Goal::Discard));
        self.evaluate(last, goal);
    }

    /// A value that may be used more than once.
    fn subject(&mut self, node: &Node) -> Expr {
        let is_plain = |value: &Expr| matches!(value, Expr::Var(_) | Expr::Literal(_));
        match self.value(node) {
            Expr::Tuple(parts) if parts.iter().all(is_plain) => Expr::Tuple(parts),
            value => Expr::Var(self.store(value, node)),
        }
    }

    pub(super) fn match_value(&mut self, pattern: &Node, value: &Node, node: &Node) -> Expr {
        let subject = self.subject(value);
        if let Kind::Var(name) = pattern.kind
            && self.frame.lookup(name, 0).is_none()
        {
            let var = self.store(subject, node);
            if !pattern.is_wildcard() {
                self.frame.alias(name, var);
            }
            return Expr::Var(var);
        }
        let failure = if patterns::is_refutable(pattern) {
            Failure::Refutable
        } else {
            Failure::Crashes
        };
        let pattern = self.pattern(pattern, 0);
        let (clause, matched) = self.clause(vec![pattern]);
        self.switch(vec![subject.clone()], vec![clause], failure, node);
        self.emit(Instr::Raise(mismatch("badmatch", subject.clone())), node);
        self.frame.code.place(matched);
        subject
    }

    pub(super) fn case(&mut self, node: &Node, goal: Goal) {
        let subject = self.subject(&node.children[0]);
        let otherwise = Otherwise::Crash(mismatch("case_clause", subject.clone()));
        self.select(vec![subject], &node.children[1..], otherwise, node, goal);
    }

    pub(super) fn conditional(&mut self, node: &Node, goal: Goal) {
        self.select(
            Vec::new(),
            &node.children,
            Otherwise::Crash(build::error("if_clause")),
            node,
            goal,
        );
    }

    pub(super) fn short_circuit(&mut self, node: &Node, goal: Goal) {
        let is_conjunction = node.kind == Kind::Operator("andalso".into());
        let first = self.value(&node.children[0]);
        // A macro often leaves a constant here.
        if first == atom(if is_conjunction { "true" } else { "false" }) {
            return self.evaluate(&node.children[1], goal);
        }
        let (clause, when_true) = self.clause(vec![build::is_atom("true")]);
        self.switch(vec![first], vec![clause], Failure::Continues, node);
        let mut join = self.frame.fork();
        for truth in [false, true] {
            if truth {
                self.frame.code.place(when_true);
            }
            if truth == is_conjunction {
                self.evaluate(&node.children[1], goal);
            } else {
                self.deliver(atom(if truth { "true" } else { "false" }), goal, node);
            }
            self.leave(&mut join, node);
        }
        self.frame.meet(join);
    }

    pub(super) fn maybe(&mut self, node: &Node, goal: Goal) {
        let (steps, alternatives) = Node::split_at_keyword(&node.children);
        let (refused, refusal) = (self.frame.fresh(), self.frame.code.label());
        let mut join = self.frame.fork();
        for (index, step) in steps.iter().enumerate() {
            let goal = if index + 1 == steps.len() {
                goal
            } else {
                Goal::Discard
            };
            let (Kind::MaybeMatch, [pattern, value]) = (&step.kind, &step.children[..]) else {
                self.evaluate(step, goal);
                continue;
            };
            let subject = self.subject(value);
            let (pattern, guard) = match (&pattern.kind, &pattern.children[..]) {
                (Kind::Guarded, [pattern, guard]) => (pattern, Some(guard)),
                _ => (pattern, None),
            };
            let pattern = self.pattern(pattern, 0);
            let (mut clause, matched) = self.clause(vec![pattern]);
            clause.guards = guard.iter().map(|node| self.test(node)).collect();
            self.switch(
                vec![subject.clone()],
                vec![clause],
                Failure::Continues,
                step,
            );
            self.emit(Instr::Assign(refused, subject.clone()), step);
            self.emit(Instr::Jump(refusal), step);
            self.frame.code.place(matched);
            self.deliver(subject, goal, step);
        }
        if steps.is_empty() {
            self.deliver(Expr::Unknown, goal, node);
        }
        self.leave(&mut join, node);
        self.frame.code.place(refusal);
        let refused = Expr::Var(refused);
        if alternatives.is_empty() {
            self.deliver(refused, goal, node);
        } else {
            let otherwise = Otherwise::Crash(mismatch("else_clause", refused.clone()));
            self.select(vec![refused], alternatives, otherwise, node, goal);
        }
        self.leave(&mut join, node);
        self.frame.meet(join);
    }

    pub(super) fn receive(&mut self, node: &Node, goal: Goal) {
        let (clauses, after) = node.split_off_after();
        let after = after.and_then(|after| after.children.first().zip(after.children.get(1)));
        let expiry = after.map(|(time, body)| (self.value(time), body, self.frame.code.label()));
        let timeout = expiry
            .as_ref()
            .filter(|(after, ..)| *after != atom("infinity"))
            .map(|(after, body, target)| {
                let waits = !clauses.is_empty() && *after != Expr::Literal(Literal::Int(0));
                let kind = if waits && is_failure(body) {
                    TimeoutKind::Deadline
                } else {
                    TimeoutKind::Poll
                };
                Timeout {
                    after: after.clone(),
                    kind,
                    target: *target,
                }
            });
        let (clauses, arms) = self.heads(clauses, 1);
        let receive = Receive {
            clauses: clauses.into(),
            timeout,
            repeats: false,
        };
        self.emit(Instr::Receive(Box::new(receive)), &keyword(node));
        let mut join = self.frame.fork();
        self.bodies(arms, &mut join, goal);
        if let Some((_, body, target)) = expiry {
            self.frame.code.place(target);
            self.block(body, goal);
            self.leave(&mut join, body);
        }
        self.frame.meet(join);
    }

    /// Jumps to `skip` unless the filter of a comprehension holds.
    pub(super) fn filter(&mut self, node: &Node, skip: Label) {
        let (subjects, patterns, guards) = if self.is_guard_test(node) {
            (Vec::new(), Vec::new(), vec![self.test(node)])
        } else {
            (
                vec![self.value(node)],
                vec![build::is_atom("true")],
                Vec::new(),
            )
        };
        let (mut clause, passed) = self.clause(patterns);
        clause.guards = guards.into();
        self.switch(subjects, vec![clause], Failure::Continues, node);
        self.emit(Instr::Jump(skip), node);
        self.frame.code.place(passed);
    }
}

/// The word `receive`, or the whole use of a macro that holds it.
fn keyword(receive: &Node) -> Node {
    let Extent { start, end } = receive.extent;
    let is_from_macro = receive
        .children
        .iter()
        .any(|part| part.extent == receive.extent);
    let end = if is_from_macro {
        end
    } else {
        end.min(start + "receive".len() as u32)
    };
    Node::leaf(Kind::Keyword, Extent { start, end })
}

/// Whether the code ends by raising or by giving an error.
fn is_failure(node: &Node) -> bool {
    let is_error_tag = |tag: &Node| {
        tag.atom()
            .is_some_and(|tag| matches!(tag.as_str(), "error" | "timeout" | "badrpc"))
    };
    match node.kind {
        Kind::Body => node.children.last().is_some_and(is_failure),
        Kind::Tuple => node.children.first().is_some_and(is_error_tag),
        Kind::Atom(_) => is_error_tag(node),
        _ => called_name(node).is_some_and(|name| {
            matches!(
                name.as_str(),
                "error" | "exit" | "fail" | "halt" | "raise" | "throw"
            )
        }),
    }
}
