//! Branches, `with` and `receive`.

use deadlock_beam::tree::{Kind, MAX_DEPTH, Node};
use deadlock_model::Prim;

use super::Translator;
use super::build::At;
use crate::syntax::{Ast, Form, split_options};

/// Whether it gives `true` or `false`, so that `nil` needs no clause.
fn is_boolean(node: &Node) -> bool {
    const COMPARISONS: [&str; 9] = ["/=", "<", "=/=", "=:=", "=<", "==", ">", ">=", "not"];
    let is_test = |name: &str| name.starts_with("is_") || COMPARISONS.contains(&name);
    match (&node.kind, &node.children[..]) {
        (Kind::Body, [.., last]) => is_boolean(last),
        (Kind::Primitive(prim), _) => *prim == Prim::Or,
        (Kind::Operator(name), [_, right]) => is_test(name) || is_boolean(right),
        (Kind::Operator(name), _) => is_test(name),
        (Kind::Call, [function, _]) => matches!(&function.children[..], [module, name]
            if module.is_atom("erlang") && name.atom().is_some_and(|name| is_test(&name))),
        _ => false,
    }
}

/// `if`, on a condition and branches that are translated.
pub(super) fn branch(at: At, condition: Node, then: Node, otherwise: Node) -> Node {
    let clauses = match is_boolean(&condition) {
        true => [
            at.clause(at.atom("true"), then),
            at.clause(at.wildcard(), otherwise),
        ],
        false => [
            at.clause(at.falsy(), otherwise),
            at.clause(at.wildcard(), then),
        ],
    };
    at.node(Kind::Case, [condition].into_iter().chain(clauses))
}

/// `true` for a truthy value, and else `false`.
pub(super) fn truth(value: Node) -> Node {
    let at = At(value.extent);
    match is_boolean(&value) {
        true => value,
        false => branch(at, value, at.atom("true"), at.atom("false")),
    }
}

impl Translator<'_, '_> {
    pub(super) fn control(&mut self, name: &str, code: &Ast) -> Option<Node> {
        let at = At(code.extent);
        if let ("&&" | "||", [left, right]) = (name, code.children()) {
            let left = self.expression(left);
            let (kept, right) = (self.temporary(at), self.body(right));
            if is_boolean(&left) {
                return Some(at.operator(
                    if name == "&&" { "andalso" } else { "orelse" },
                    [left, right],
                ));
            }
            let clauses = match name {
                "&&" => vec![
                    at.clause(at.atom("false"), at.atom("false")),
                    at.clause(at.atom("nil"), at.atom("nil")),
                    at.clause(at.wildcard(), right),
                ],
                _ => vec![at.clause(at.falsy(), right), at.clause(kept.clone(), kept)],
            };
            return Some(at.node(Kind::Case, [left].into_iter().chain(clauses)));
        }
        if let ("match?", [head, value]) = (name, code.children()) {
            let (value, (pattern, guard)) = (self.expression(value), head.guarded());
            let parts = [
                head.with(Form::List, [pattern.clone()]),
                head.atom_here("true"),
            ];
            let clause = head.with(Form::Clause, parts.into_iter().chain(guard.cloned()));
            let clauses = self.clauses(&head.with(Form::Clauses, [clause]))?;
            let otherwise = at.clause(at.wildcard(), at.atom("false"));
            return Some(at.node(
                Kind::Case,
                [value].into_iter().chain(clauses).chain([otherwise]),
            ));
        }
        let (arguments, sections) = split_options(code);
        let section = |this: &mut Self, key| {
            sections
                .keyword(key)
                .map_or(at.atom("nil"), |node| this.body(node))
        };
        Some(match (name, arguments) {
            ("if" | "unless", [condition]) => {
                let condition = self.expression(condition);
                let [first, second] = ["do", "else"].map(|key| section(self, key));
                match name {
                    "if" => branch(at, condition, first, second),
                    _ => branch(at, condition, second, first),
                }
            }
            ("case", [subject]) => {
                let subject = self.expression(subject);
                at.node(
                    Kind::Case,
                    [subject]
                        .into_iter()
                        .chain(self.clauses(sections.keyword("do")?)?),
                )
            }
            ("cond", []) => self.cond(sections.keyword("do")?)?,
            ("receive", []) => self.receive(&sections, at)?,
            ("with", steps) => self.with(steps, &sections, at)?,
            ("for", [_, ..]) => self.scoped(|this| this.comprehension(arguments, &sections))?,
            ("try", []) => self.attempt(&sections)?,
            _ => return None,
        })
    }

    /// Those of one pattern each.
    pub(super) fn clauses(&mut self, code: &Ast) -> Option<Vec<Node>> {
        let translate = |clause: &Ast| {
            let ([pattern], guard, body) = clause.clause()? else {
                return None;
            };
            Some(self.scoped(|this| {
                let head = [this.pattern(pattern)]
                    .into_iter()
                    .chain(guard.map(|node| this.guard(node)));
                At(clause.extent).node(Kind::Clause, head.chain([this.body(body)]))
            }))
        };
        code.children()
            .iter()
            .map(translate)
            .collect::<Option<_>>()
            .filter(|_| is_clauses(code))
    }

    fn cond(&mut self, code: &Ast) -> Option<Node> {
        let at = At(code.extent);
        if code.children().len() > MAX_DEPTH as usize {
            return Some(Node::too_deep(code.extent));
        }
        let mut rest = at.call("erlang", "error", [at.atom("cond_clause")]);
        for clause in code.children().iter().rev() {
            let ([condition], None, body) = clause.clause()? else {
                return None;
            };
            rest = self.scoped(|this| match condition.atom() {
                Some(name) if name != "false" && name != "nil" => this.body(body),
                _ => branch(
                    At(clause.extent),
                    this.expression(condition),
                    this.body(body),
                    rest,
                ),
            });
        }
        Some(rest)
    }

    fn receive(&mut self, sections: &Ast, at: At) -> Option<Node> {
        let mut parts = match sections.keyword("do") {
            Some(clauses) => self.clauses(clauses)?,
            None => Vec::new(),
        };
        if let Some(after) = sections.keyword("after") {
            let ([time], None, body) = after.children().first()?.clause()? else {
                return None;
            };
            parts
                .push(At(after.extent).node(Kind::After, [self.expression(time), self.body(body)]));
        }
        Some(at.node(Kind::Receive, parts))
    }

    fn with(&mut self, steps: &[Ast], sections: &Ast, at: At) -> Option<Node> {
        let mut parts = self.scoped(|this| {
            let mut parts = Vec::from_iter(steps.iter().map(|step| {
                let Some((head, value)) = step.operands_of("<-") else {
                    return this.expression(step);
                };
                let (at, value, (pattern, guard)) =
                    (At(step.extent), this.expression(value), head.guarded());
                let mut pattern = this.pattern(pattern);
                if let Some(guard) = guard {
                    pattern = at.node(Kind::Guarded, [pattern, this.guard(guard)]);
                }
                at.node(Kind::MaybeMatch, [pattern, value])
            }));
            parts.push(this.body(sections.keyword("do")?));
            Some(parts)
        })?;
        if let Some(alternatives) = sections.keyword("else") {
            parts.push(at.leaf(Kind::Keyword));
            parts.extend(self.clauses(alternatives)?);
        }
        Some(at.node(Kind::Maybe, parts))
    }
}

/// A `receive` may have an empty `do`.
fn is_clauses(code: &Ast) -> bool {
    matches!(code.form, Form::Clauses | Form::Block | Form::List)
}
