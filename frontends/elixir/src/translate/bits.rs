//! Bitstrings.

use deadlock_beam::tree::{Kind, Node};

use super::Translator;
use super::build::At;
use crate::expand::Context;
use crate::syntax::{Ast, Form};

impl Translator<'_, '_> {
    pub(super) fn bits(&mut self, segments: &[Ast], at: At) -> Node {
        at.node(
            Kind::Binary,
            Vec::from_iter(segments.iter().map(|segment| self.segment(segment))),
        )
    }

    /// `left <> right`, and all that `right` joins in turn.
    pub(super) fn joined(&mut self, mut code: &Ast) -> Node {
        let (at, mut parts) = (At(code.extent), Vec::new());
        while let Some((left, right)) = code.operands_of("<>") {
            parts.push(left);
            code = right;
        }
        let binary = code.with(Form::Var(("binary".into(), 0)), []);
        let typed = |node: &Ast| node.call_here("::", [node.clone(), binary.clone()]);
        self.bits(
            &Vec::from_iter(parts.into_iter().chain([code]).map(typed)),
            at,
        )
    }

    fn segment(&mut self, code: &Ast) -> Node {
        let at = At(code.extent);
        let (value, mut pending) = match code.operands_of("::") {
            Some((value, specifiers)) => (value, vec![specifiers]),
            None => (code, Vec::new()),
        };
        let (mut size, mut types) = (None, Vec::new());
        let unit = |node: &Ast| {
            at.node(
                Kind::Unit,
                node.int().map(|number| at.leaf(Kind::Int(number))),
            )
        };
        while let Some(specifier) = pending.pop() {
            match specifier.as_call().map(|pair| (pair.0.as_str(), pair.1)) {
                Some(("-", both)) => pending.extend(both),
                Some(("size", [count])) => size = Some(count),
                Some(("unit", [count])) => types.push(unit(count)),
                Some(("*", [count, bits])) => {
                    size = Some(count);
                    types.push(unit(bits));
                }
                Some((name, []))
                    if !self.variables.iter().any(|variable| variable.0.0 == name)
                        || is_type(name) =>
                {
                    types.push(at.atom(name))
                }
                _ => size = Some(specifier),
            }
        }
        let size = size.map(|node| {
            let count = node.call_of("^").and_then(<[_]>::first).unwrap_or(node);
            let context = if self.context == Context::Pattern {
                Context::Guard
            } else {
                self.context
            };
            at.node(
                Kind::Size,
                [self.within(context, |this| this.expression(count))],
            )
        });
        if types.is_empty() && matches!(value.form, Form::Bits | Form::Interpolation) {
            types.push(at.atom("binary"));
        }
        let mut value = self.expression(value);
        value.parenthesized = true;
        let parts = [value].into_iter().chain(size);
        at.node(Kind::Segment, parts.chain([at.node(Kind::Types, types)]))
    }
}

fn is_type(name: &str) -> bool {
    const TYPES: &str = "big binary bits bitstring bytes float integer little native signed unsigned utf16 utf32 utf8";
    TYPES.split(' ').any(|text| text == name)
}
