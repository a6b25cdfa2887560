//! Patterns.

use deadlock_model::{Expr, Pattern};

use super::Lowerer;
use super::build::{NIL, int};
use crate::tree::{Kind, Node};

/// Whether it tests more than the shape of a value: it holds a literal or a list.
pub(super) fn is_refutable(node: &Node) -> bool {
    match node.kind {
        Kind::Var(_) | Kind::Pin => false,
        Kind::Tuple | Kind::Match | Kind::Map | Kind::Binary => {
            node.children.iter().any(is_refutable)
        }
        Kind::Record | Kind::Field | Kind::Association(_) => {
            node.children.iter().skip(1).any(is_refutable)
        }
        Kind::Segment => node.children.first().is_some_and(is_refutable),
        Kind::Unreadable(..) => false,
        _ => true,
    }
}

impl Lowerer<'_> {
    /// The first `shadowed` names of the scope are bound anew, as in the head of a fun.
    pub(super) fn pattern(&mut self, node: &Node, shadowed: usize) -> Pattern {
        match (&node.kind, &node.children[..]) {
            (Kind::Var(_), _) if node.is_wildcard() => Pattern::Any,
            (Kind::Var(name), _) => match self.frame.lookup(*name, shadowed) {
                Some(var) => Pattern::Equal(Expr::Var(var)),
                None => Pattern::Bind(self.frame.bind(*name)),
            },
            (Kind::Tuple, parts) => Pattern::Tuple(self.patterns(parts, shadowed)),
            (Kind::Match, parts) => Pattern::All(self.patterns(parts, shadowed)),
            (Kind::List, [_, ..]) => {
                let (elements, tail) = node.list_parts();
                let heads = elements
                    .map(|element| self.pattern(element, shadowed))
                    .collect();
                self.prefixed(heads, tail, shadowed)
            }
            (Kind::Operator(name), [prefix, tail]) if *name == "++" => {
                let heads = match prefix.text() {
                    Some(text) => text
                        .chars()
                        .map(|code| Pattern::Equal(int(code as i64)))
                        .collect(),
                    None if prefix.kind == Kind::List => {
                        self.patterns(&prefix.children, shadowed).into()
                    }
                    None => vec![Pattern::Equal(self.unsupported(prefix))],
                };
                self.prefixed(heads, Some(tail), shadowed)
            }
            (Kind::Map, fields) => {
                let entry = |field: &Node| match &field.children[..] {
                    [key, value] => (self.test(key), self.pattern(value, shadowed)),
                    _ => (self.unsupported(field), Pattern::Any),
                };
                Pattern::Map(fields.iter().map(entry).collect())
            }
            (Kind::Binary, segments) => self.binary_pattern(segments, shadowed),
            (Kind::Record, [name, fields @ ..]) => self.record_pattern(name, fields, shadowed),
            _ => Pattern::Equal(self.test(node)),
        }
    }

    pub(super) fn patterns(&mut self, nodes: &[Node], shadowed: usize) -> Box<[Pattern]> {
        nodes
            .iter()
            .map(|node| self.pattern(node, shadowed))
            .collect()
    }

    fn prefixed(
        &mut self,
        mut heads: Vec<Pattern>,
        tail: Option<&Node>,
        shadowed: usize,
    ) -> Pattern {
        match tail.map_or(Pattern::Equal(NIL), |tail| self.pattern(tail, shadowed)) {
            tail if heads.is_empty() => return tail,
            Pattern::List(rest) => heads.extend(rest),
            tail => heads.push(tail),
        }
        Pattern::List(heads.into())
    }
}
