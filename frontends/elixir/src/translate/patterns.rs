//! What only patterns have.

use deadlock_beam::tree::{Kind, Node};

use super::Translator;
use super::build::At;
use crate::expand::Context;
use crate::syntax::{Ast, Form};

impl Translator<'_, '_> {
    /// Of one head, in which a repeated variable must have one value.
    pub(super) fn patterns(&mut self, codes: &[Ast]) -> Vec<Node> {
        let outer = std::mem::replace(&mut self.bound_before, self.variables.len());
        let patterns = self.within(Context::Pattern, |this| this.expressions(codes));
        self.bound_before = outer;
        patterns
    }

    pub(super) fn pattern(&mut self, code: &Ast) -> Node {
        self.patterns(std::slice::from_ref(code)).remove(0)
    }

    pub(super) fn pattern_only(&mut self, code: &Ast) -> Option<Node> {
        let at = At(code.extent);
        let (name, operands) = code.as_call()?;
        Some(match (&code.form, name.as_str(), operands) {
            (Form::Var(_), "_", _) => at.wildcard(),
            (Form::Var(_), "__MODULE__", _) => return None,
            (Form::Var(variable), ..) => {
                let repeated = self.variables[self.bound_before..]
                    .iter()
                    .find(|pair| pair.0 == *variable);
                let name = repeated
                    .map(|pair| pair.1)
                    .unwrap_or_else(|| self.fresh_name());
                self.variables.push((*variable, name));
                at.leaf(Kind::Var(name))
            }
            (_, "^", [pinned]) => {
                let own = self.variables.split_off(self.bound_before);
                let value = self.within(Context::Guard, |this| this.expression(pinned));
                self.variables.extend(own);
                at.node(Kind::Pin, [value])
            }
            (_, "=", both @ [_, _]) => at.node(Kind::Match, self.expressions(both)),
            (_, "++", both @ [_, _]) => at.operator("++", self.expressions(both)),
            (_, ".." | "//", [left, _]) => {
                let bounds = left.call_of("..").filter(|_| name == "//");
                let parts = [
                    bounds.unwrap_or_default(),
                    &operands[usize::from(bounds.is_some())..],
                ];
                let mut entries =
                    vec![at.entry(":=", at.atom("__struct__"), at.atom("Elixir.Range"))];
                for (key, part) in ["first", "last", "step"].into_iter().zip(parts.concat()) {
                    entries.push(at.entry(":=", at.atom(key), self.expression(&part)));
                }
                at.node(Kind::Map, entries)
            }
            _ => return None,
        })
    }

    /// For a pattern that is not understood, and so may or may not match.
    pub(super) fn unknown_pattern(&mut self, code: &Ast, cause: &str) -> Node {
        let mut pending = vec![code];
        while let Some(part) = pending.pop() {
            if let Form::Var(variable) = part.form {
                // It stays unbound, which makes it an unknown.
                let name = self.fresh_name();
                self.variables.push((variable, name));
            }
            pending.extend(
                part.children()
                    .iter()
                    .filter(|child| child.call_of("^").is_none()),
            );
        }
        At(code.extent).gap(cause)
    }
}
