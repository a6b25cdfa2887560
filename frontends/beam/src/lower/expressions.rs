//! Expressions: which become trees, and which become instructions.

use deadlock_model::{Expr, Instr, Literal, Prim, Var};

use super::build::{self, NIL, atom, int, prim};
use super::{Goal, Lowerer, builtins};
use crate::library::RELEASES;
use crate::tree::{Kind, MAX_DEPTH, Node};

/// A larger update of a map is one merge, so that its tree stays shallow.
const MAX_PUTS: usize = 8;

impl Lowerer<'_> {
    /// Emits the effects of an expression, and gives what is left of it.
    pub(super) fn value(&mut self, node: &Node) -> Expr {
        self.nested(node, |this| this.effects(node, None))
            .unwrap_or(Expr::Unknown)
    }

    pub(super) fn values<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Vec<Expr> {
        let (nodes, mut settled) = (nodes.into_iter(), 0);
        let mut values = Vec::with_capacity(nodes.size_hint().0);
        for node in nodes {
            let (position, value) = (self.frame.code.position(), self.value(node));
            if self.frame.code.position() > position {
                // What may be a call must not move behind the effects of a later operand.
                for earlier in &mut values[settled..] {
                    if self.may_hide_call(earlier) {
                        let var = self.frame.fresh();
                        let earlier = std::mem::replace(earlier, Expr::Var(var));
                        self.frame.code.copy_before(position, var, earlier);
                    }
                }
                settled = values.len();
            }
            values.push(value);
        }
        values
    }

    /// Whether it has a part that the linker may turn into a call.
    fn may_hide_call(&self, value: &Expr) -> bool {
        let mut has_any = false;
        if self.outline.is_elixir {
            value.walk(&mut |expr| {
                has_any |= matches!(expr, Expr::Prim(Prim::MapGet | Prim::ToText, _))
            });
        }
        has_any
    }

    /// Emits all of an expression.
    pub(super) fn evaluate(&mut self, node: &Node, goal: Goal) {
        if let Some(value) = self.nested(node, |this| this.effects(node, Some(goal))) {
            self.deliver(value, goal, node);
        }
    }

    /// The value of an expression in a guard or a pattern.
    pub(super) fn test(&mut self, node: &Node) -> Expr {
        let outer = std::mem::replace(&mut self.in_guard, true);
        let value = self.value(node);
        self.in_guard = outer;
        value
    }

    /// Record defaults and generators nest code more deeply than its syntax does.
    pub(super) fn nested(
        &mut self,
        node: &Node,
        lower: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Option<Expr> {
        if self.depth > MAX_DEPTH {
            self.is_incomplete = true;
            return Some(self.gap(node, "The code is nested too deeply.".into()));
        }
        self.depth += 1;
        let value = lower(self);
        self.depth -= 1;
        value
    }

    pub(super) fn deliver(&mut self, value: Expr, goal: Goal, node: &Node) {
        let instr = match goal {
            Goal::Return => Instr::Return(value),
            Goal::Store(var) => Instr::Assign(var, value),
            // A primitive may be there only to raise.
            Goal::Discard if matches!(value, Expr::Prim(..)) || self.may_hide_call(&value) => {
                Instr::Assign(self.frame.scratch(), value)
            }
            Goal::Discard => return,
        };
        self.emit(instr, node);
    }

    pub(super) fn store(&mut self, value: Expr, node: &Node) -> Var {
        if let Expr::Var(var) = value {
            return var;
        }
        let var = self.frame.fresh();
        self.emit(Instr::Assign(var, value), node);
        var
    }

    /// Runs `emit` with the goal, or else with a new variable, which it gives.
    pub(super) fn toward(
        &mut self,
        goal: Option<Goal>,
        node: &Node,
        emit: impl FnOnce(&mut Self, Goal),
    ) -> Option<Expr> {
        if self.in_guard {
            return Some(self.unsupported(node));
        }
        let (goal, value) = goal.map_or_else(
            || {
                let var = self.frame.fresh();
                (Goal::Store(var), Some(Expr::Var(var)))
            },
            |goal| (goal, None),
        );
        emit(self, goal);
        value
    }

    /// Gives the value, unless it has gone to the goal already.
    fn effects(&mut self, node: &Node, goal: Option<Goal>) -> Option<Expr> {
        let emit: fn(&mut Self, &Node, Goal) = match (&node.kind, &node.children[..]) {
            (Kind::Body, [only]) => return self.effects(only, goal),
            (Kind::Call | Kind::Remote, _) => return self.call(node, goal),
            (Kind::Match, [pattern, value]) if !self.in_guard => {
                return Some(self.match_value(pattern, value, node));
            }
            (Kind::Operator(name), [_, _])
                if !self.in_guard && matches!(name.as_str(), "andalso" | "orelse") =>
            {
                Self::short_circuit
            }
            (Kind::Operator(name), operands) => {
                let operands = self.values(operands);
                return self.call_named("erlang".into(), *name, operands, node, goal);
            }
            (Kind::Body, _) => Self::block,
            (Kind::Case, [_, ..]) => Self::case,
            (Kind::If, _) => Self::conditional,
            (Kind::Receive, _) => Self::receive,
            (Kind::Maybe, _) => Self::maybe,
            (Kind::Try, _) => Self::attempt,
            (Kind::Catch, [_]) => Self::catch,
            (
                Kind::ListComprehension | Kind::BinaryComprehension | Kind::MapComprehension,
                [_, _, ..],
            ) => Self::comprehension,
            _ => return Some(self.data(node)),
        };
        self.toward(goal, node, |this, goal| emit(this, node, goal))
    }

    fn data(&mut self, node: &Node) -> Expr {
        match (&node.kind, &node.children[..]) {
            (Kind::Atom(name), _) => atom(*name),
            (Kind::Int(number), _) => int(*number),
            (Kind::Float(number), _) => Expr::Literal(Literal::Float(*number)),
            (Kind::Text(text), _) => build::text(text),
            (Kind::BinaryText(text), _) => Expr::Literal(Literal::Bytes(text.as_bytes().into())),
            (Kind::Concatenation, _) => {
                node.text().map_or(Expr::Unknown, |text| build::text(&text))
            }
            (Kind::Unknown, _) => Expr::Unknown,
            (Kind::Release, _) => {
                let [lowest, highest] =
                    [RELEASES.start(), RELEASES.end()].map(|release| int((*release).into()));
                prim(Prim::Setting, [atom("OTP release"), lowest, highest])
            }
            (Kind::Var(name), _) => match self.frame.lookup(*name, 0) {
                Some(var) => Expr::Var(var),
                None => self.undefined(node, format_args!("variable {name}")),
            },
            (Kind::Pin, [variable]) => self.value(variable),
            (Kind::Primitive(prim), operands) => Expr::Prim(*prim, self.values(operands).into()),
            (Kind::Tuple, parts) => Expr::Tuple(self.values(parts).into()),
            (Kind::List, _) => self.list(node),
            (Kind::Map, fields) => Expr::Map(self.associations(fields).into()),
            (Kind::MapUpdate, [map, fields @ ..]) => self.update_map(map, fields),
            (Kind::Binary, segments) => self.binary(segments),
            (Kind::Record | Kind::RecordUpdate | Kind::RecordAccess | Kind::RecordIndex, _) => {
                self.record(node)
            }
            (Kind::Fun | Kind::LocalFun | Kind::RemoteFun, _) if self.in_guard => Expr::Unknown,
            (Kind::Fun, [_, ..]) => self.fun(node),
            (Kind::LocalFun, [name, arity]) => self.local_fun(name, arity, node),
            (Kind::RemoteFun, [_, _, _]) => self.remote_fun(node),
            (Kind::Guard, parts) => build::chain(Prim::Or, self.values(parts)),
            (Kind::Conjunction, parts) => build::chain(Prim::And, self.values(parts)),
            _ => self.unsupported(node),
        }
    }

    fn list(&mut self, node: &Node) -> Expr {
        let (elements, tail) = node.list_parts();
        let mut parts = self.values(elements.chain(tail));
        let tail = tail.and_then(|_| parts.pop());
        if parts.is_empty() {
            return NIL;
        }
        match tail.unwrap_or(NIL) {
            Expr::List(rest) => parts.extend(rest),
            tail => parts.push(tail),
        }
        Expr::List(parts.into())
    }

    /// Keys and values, alternating.
    fn associations(&mut self, fields: &[Node]) -> Vec<Expr> {
        let pairs = fields.iter().filter(|field| field.children.len() == 2);
        self.values(pairs.flat_map(|field| &field.children))
    }

    fn update_map(&mut self, map: &Node, fields: &[Node]) -> Expr {
        let mut map = self.value(map);
        let parts = self.associations(fields);
        if fields.len() > MAX_PUTS {
            return prim(Prim::MapMerge, [map, Expr::Map(parts.into())]);
        }
        let pairs = fields.iter().filter(|field| field.children.len() == 2);
        let mut parts = parts.into_iter();
        for (field, (key, value)) in
            pairs.zip(std::iter::from_fn(|| parts.next().zip(parts.next())))
        {
            map = match field.kind {
                Kind::Association(arrow) if arrow == ":=" => {
                    prim(Prim::MapPut, [key, value, atom("present"), map])
                }
                _ => prim(Prim::MapPut, [key, value, map]),
            };
        }
        map
    }

    /// Whether a guard could hold the expression.
    pub(super) fn is_guard_test(&self, node: &Node) -> bool {
        let parts = match &node.kind {
            Kind::Call | Kind::Remote => match self.builtin_call(node) {
                Some((name, arguments)) if builtins::is_guard(&name, arguments.len()) => arguments,
                _ => return false,
            },
            Kind::Operator(name) if builtins::is_guard(name, node.children.len()) => &node.children,
            Kind::Atom(_)
            | Kind::Var(_)
            | Kind::Int(_)
            | Kind::Float(_)
            | Kind::Text(_)
            | Kind::Tuple
            | Kind::List
            | Kind::Cons
            | Kind::RecordAccess
            | Kind::RecordIndex
            | Kind::Map
            | Kind::Association(_)
            | Kind::Binary
            | Kind::Segment => &node.children,
            _ => return false,
        };
        parts.iter().all(|part| self.is_guard_test(part))
    }
}
