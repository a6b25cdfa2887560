//! Short ways to write trees.

use deadlock_beam::tree::{Extent, Kind, Node};
use deadlock_model::{GapKind, Name, Prim};

/// Makes nodes in one place.
#[derive(Clone, Copy)]
pub(super) struct At(pub Extent);

impl At {
    pub fn node(self, kind: Kind, children: impl IntoIterator<Item = Node>) -> Node {
        Node::new(kind, self.0, children.into_iter().collect())
    }

    pub fn leaf(self, kind: Kind) -> Node {
        Node::leaf(kind, self.0)
    }

    pub fn atom(self, name: impl Into<Name>) -> Node {
        self.leaf(Kind::Atom(name.into()))
    }

    pub fn wildcard(self) -> Node {
        self.leaf(Kind::Var("_".into()))
    }

    pub fn gap(self, cause: &str) -> Node {
        Node::unreadable(GapKind::Construct, cause, self.0)
    }

    pub fn primitive(self, prim: Prim, operands: impl IntoIterator<Item = Node>) -> Node {
        self.node(Kind::Primitive(prim), operands)
    }

    pub fn operator(self, name: &str, operands: impl IntoIterator<Item = Node>) -> Node {
        self.node(Kind::Operator(name.into()), operands)
    }

    /// Whether any of the tests holds, as a balanced tree.
    pub fn any(self, mut tests: Vec<Node>) -> Node {
        if tests.len() <= 1 {
            return tests.pop().unwrap_or_else(|| self.atom("false"));
        }
        let second_half = tests.split_off(tests.len() / 2);
        self.primitive(Prim::Or, [self.any(tests), self.any(second_half)])
    }

    pub fn apply(self, function: Node, arguments: impl IntoIterator<Item = Node>) -> Node {
        self.node(
            Kind::Call,
            [function, self.node(Kind::Arguments, arguments)],
        )
    }

    pub fn call(
        self,
        module: &str,
        function: &str,
        arguments: impl IntoIterator<Item = Node>,
    ) -> Node {
        self.apply(
            self.node(
                Kind::Remote,
                [module, function].map(|text| self.atom(deadlock_model::name(text))),
            ),
            arguments,
        )
    }

    pub fn body(self, steps: impl IntoIterator<Item = Node>) -> Node {
        self.node(Kind::Body, steps)
    }

    /// A body that holds this expression, or is it.
    pub fn as_body(self, code: Node) -> Node {
        match code.kind {
            Kind::Body => code,
            _ => self.body([code]),
        }
    }

    pub fn bind(self, pattern: Node, value: Node) -> Node {
        self.node(Kind::Match, [pattern, value])
    }

    pub fn clause(self, pattern: Node, body: Node) -> Node {
        self.node(Kind::Clause, [pattern, self.as_body(body)])
    }

    pub fn entry(self, arrow: &str, key: Node, value: Node) -> Node {
        self.node(Kind::Association(arrow.into()), [key, value])
    }

    /// The pattern of `false` and `nil`.
    pub fn falsy(self) -> Node {
        self.node(Kind::AnyOf, [self.atom("false"), self.atom("nil")])
    }
}
