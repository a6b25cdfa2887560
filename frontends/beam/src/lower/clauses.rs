//! Clauses, as function heads, `case`, `if`, `receive`, `try` and `maybe` all have them.

use deadlock_model::{Clause, Expr, Failure, Instr, Label, Pattern, Prim, Switch, Var};

use super::build::{self, NIL};
use super::frame::{Bindings, Join};
use super::{Goal, Lowerer};
use crate::tree::{Kind, Node};

/// The body of a clause whose head is lowered.
pub(super) struct Arm<'n> {
    target: Label,
    bindings: Bindings,
    clause: &'n Node,
}

/// What follows when no clause matches.
pub(super) enum Otherwise {
    Crash(Expr),
    /// The exception goes on to the next handler.
    Propagate(Var),
    /// A clause was lost to a syntax error.
    ReturnUnknown,
}

impl Lowerer<'_> {
    pub(super) fn function_clauses(
        &mut self,
        clauses: &[Node],
        arity: u32,
        is_damaged: bool,
        first: &Node,
    ) {
        let parameters = (0..arity).map(|index| Expr::Var(Var(index))).collect();
        let otherwise = if is_damaged {
            Otherwise::ReturnUnknown
        } else {
            Otherwise::Crash(build::error("function_clause"))
        };
        let head = Node::leaf(Kind::Other, first.head_extent());
        self.select(parameters, clauses, otherwise, &head, Goal::Return);
    }

    /// A switch and the bodies of its clauses.
    pub(super) fn select(
        &mut self,
        subjects: Vec<Expr>,
        clauses: &[Node],
        otherwise: Otherwise,
        node: &Node,
        goal: Goal,
    ) {
        let (clauses, arms) = self.heads(clauses, subjects.len());
        let (failure, last_resort) = match otherwise {
            Otherwise::Crash(exception) => (Failure::Crashes, Instr::Raise(exception)),
            Otherwise::Propagate(exception) => {
                (Failure::Continues, Instr::Raise(Expr::Var(exception)))
            }
            Otherwise::ReturnUnknown => (Failure::Continues, Instr::Return(Expr::Unknown)),
        };
        self.switch(subjects, clauses, failure, node);
        self.emit(last_resort, node);
        let mut join = self.frame.fork();
        self.bodies(arms, &mut join, goal);
        self.frame.meet(join);
    }

    /// When no clause matches, it goes on with the next instruction.
    pub(super) fn switch(
        &mut self,
        subjects: Vec<Expr>,
        clauses: Vec<Clause>,
        failure: Failure,
        node: &Node,
    ) {
        let otherwise = self.frame.code.label();
        let switch = Switch {
            subjects: subjects.into(),
            clauses: clauses.into(),
            otherwise,
            failure,
        };
        self.emit(Instr::Switch(Box::new(switch)), node);
        self.frame.code.place(otherwise);
    }

    /// A clause without a guard, whose target is yet to be placed.
    pub(super) fn clause(&mut self, patterns: Vec<Pattern>) -> (Clause, Label) {
        let target = self.frame.code.label();
        (
            Clause {
                patterns: patterns.into(),
                guards: Box::default(),
                target,
            },
            target,
        )
    }

    pub(super) fn heads<'n>(
        &mut self,
        clauses: &'n [Node],
        subjects: usize,
    ) -> (Vec<Clause>, Vec<Arm<'n>>) {
        let outer = self.frame.scope.len();
        let mut heads = Vec::with_capacity(clauses.len());
        let arm = |clause: &'n Node| {
            if let Some(constants) = clause.child(&Kind::AnyOf) {
                let target = self.frame.code.label();
                heads.extend(constants.children.iter().map(|child| Clause {
                    patterns: [self.pattern(child, 0)].into(),
                    guards: Box::default(),
                    target,
                }));
                return Arm {
                    target,
                    bindings: Bindings::new(),
                    clause,
                };
            }
            let mut guards: Vec<_> = clause.child(&Kind::Guard).into_iter().collect();
            let mut patterns = self.head_patterns(clause, &mut guards);
            patterns.resize(subjects, Pattern::Equal(Expr::Unknown));
            let (mut head, target) = self.clause(patterns);
            head.guards = match guards[..] {
                [] => Box::default(),
                [guard] if guard.kind == Kind::Guard => guard
                    .children
                    .iter()
                    .map(|alternative| self.test(alternative))
                    .collect(),
                _ => [build::chain(
                    Prim::And,
                    guards.iter().map(|guard| self.test(guard)).collect(),
                )]
                .into(),
            };
            heads.push(head);
            Arm {
                target,
                bindings: self.frame.scope.split_off(outer),
                clause,
            }
        };
        let arms = clauses.iter().map(arm).collect();
        (heads, arms)
    }

    fn head_patterns<'n>(&mut self, clause: &'n Node, guards: &mut Vec<&'n Node>) -> Vec<Pattern> {
        let mut parts = clause.children.iter();
        let mut pattern = |this: &mut Self| {
            let node =
                parts.find(|part| !matches!(part.kind, Kind::Class | Kind::Guard | Kind::Body))?;
            Some(match (&node.kind, &node.children[..]) {
                (Kind::Guarded, [pattern, guard]) => {
                    guards.push(guard);
                    this.pattern(pattern, 0)
                }
                _ => this.pattern(node, 0),
            })
        };
        match clause.kind {
            Kind::FunctionClause | Kind::FunClause => {
                let shadowed = self.frame.scope.len();
                clause
                    .parameters()
                    .iter()
                    .map(|parameter| self.pattern(parameter, shadowed))
                    .collect()
            }
            Kind::Clause => pattern(self).into_iter().collect(),
            Kind::CatchClause => {
                let class = clause
                    .child(&Kind::Class)
                    .and_then(|class| class.children.first());
                let class =
                    class.map_or_else(|| build::is_atom("throw"), |class| self.pattern(class, 0));
                vec![Pattern::Tuple(
                    [class, pattern(self).unwrap_or(Pattern::Any)].into(),
                )]
            }
            _ => {
                self.unsupported(clause);
                Vec::new()
            }
        }
    }

    pub(super) fn bodies(&mut self, arms: Vec<Arm>, join: &mut Join, goal: Goal) {
        for Arm {
            target,
            bindings,
            clause,
        } in arms
        {
            self.frame.code.place(target);
            self.frame.scope.extend(bindings);
            let stack = clause
                .child(&Kind::Stack)
                .and_then(|stack| stack.children.first()?.name());
            if let Some(name) = stack {
                let var = self.frame.bind(name);
                self.emit(Instr::Assign(var, NIL), clause);
            }
            match clause
                .children
                .last()
                .filter(|body| body.kind == Kind::Body)
            {
                Some(body) => self.block(body, goal),
                None => self.deliver(Expr::Unknown, goal, clause),
            }
            self.leave(join, clause);
        }
    }

    pub(super) fn leave(&mut self, join: &mut Join, node: &Node) {
        let span = self.span(node);
        self.frame.leave(join, span);
    }
}
