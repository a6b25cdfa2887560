//! Negation normal form, shared and simplified as it is built.
//!
//! The rules are the syntactic implications of Somenzi and Bloem, "Efficient Büchi automata from LTL
//! formulae" (CAV 2000), and the pure eventualities and universalities of Etessami and Holzmann,
//! "Optimizing Büchi automata" (CONCUR 2000).

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::formula::{Binary, Tree, Unary};
use crate::limits::MAX_IMPLICATIONS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(usize);

const FALSE: NodeId = NodeId(0);
const TRUE: NodeId = NodeId(1);

/// `F a` is `true U a`, and `G a` is `false R a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(bool),
    Literal(usize, bool),
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    Next(NodeId),
    Until(NodeId, NodeId),
    Release(NodeId, NodeId),
}

#[derive(Clone, Copy)]
struct Class {
    /// Equivalent to `F` of itself.
    eventual: bool,
    /// Equivalent to `G` of itself.
    universal: bool,
}

#[derive(Default)]
pub(crate) struct NormalForm {
    nodes: IndexSet<Node, FxBuildHasher>,
    classes: Vec<Class>,
    implications: FxHashMap<(NodeId, NodeId), bool>,
}

impl NormalForm {
    /// With its root.
    pub fn of(tree: &Tree) -> (Self, NodeId) {
        let mut this = Self::default();
        this.intern(Node::Constant(false));
        this.intern(Node::Constant(true));
        let (root, _) = this.lower(tree);
        (this, root)
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.0]
    }

    /// The formula and its negation. Making both at once keeps a chain of `<->` linear.
    fn lower(&mut self, tree: &Tree) -> (NodeId, NodeId) {
        match tree {
            Tree::Constant(true) => (TRUE, FALSE),
            Tree::Constant(false) => (FALSE, TRUE),
            Tree::Atom(atom) => (
                self.intern(Node::Literal(*atom, true)),
                self.intern(Node::Literal(*atom, false)),
            ),
            Tree::Unary(operator, operand) => {
                let (a, not_a) = self.lower(operand);
                match operator {
                    Unary::Not => (not_a, a),
                    Unary::Next => (self.next(a), self.next(not_a)),
                    Unary::Eventually => (self.until(TRUE, a), self.release(FALSE, not_a)),
                    Unary::Always => (self.release(FALSE, a), self.until(TRUE, not_a)),
                }
            }
            Tree::Binary(left, operator, right) => {
                let ((a, not_a), (b, not_b)) = (self.lower(left), self.lower(right));
                match operator {
                    Binary::And if a == not_b => (FALSE, TRUE),
                    Binary::Or if a == not_b => (TRUE, FALSE),
                    Binary::And => (self.and(a, b), self.or(not_a, not_b)),
                    Binary::Or => (self.or(a, b), self.and(not_a, not_b)),
                    Binary::Implies => (self.or(not_a, b), self.and(a, not_b)),
                    Binary::Xor => (
                        self.either([a, not_b], [not_a, b]),
                        self.either([a, b], [not_a, not_b]),
                    ),
                    Binary::Equivalent => (
                        self.either([a, b], [not_a, not_b]),
                        self.either([a, not_b], [not_a, b]),
                    ),
                    Binary::Until => (self.until(a, b), self.release(not_a, not_b)),
                    Binary::Release => (self.release(a, b), self.until(not_a, not_b)),
                    Binary::WeakUntil => (self.weak_until(a, b), self.strong_release(not_a, not_b)),
                    Binary::StrongRelease => {
                        (self.strong_release(a, b), self.weak_until(not_a, not_b))
                    }
                }
            }
        }
    }

    fn either(&mut self, [a, b]: [NodeId; 2], [c, d]: [NodeId; 2]) -> NodeId {
        let (first, second) = (self.and(a, b), self.and(c, d));
        self.or(first, second)
    }

    fn weak_until(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let one_holds = self.or(a, b);
        self.release(b, one_holds)
    }

    fn strong_release(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let both_hold = self.and(a, b);
        self.until(b, both_hold)
    }

    fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.node(a), self.node(b)) {
            _ if self.implies(a, b) => a,
            _ if self.implies(b, a) => b,
            (Node::Literal(x, p), Node::Literal(y, q)) if x == y && p != q => FALSE,
            // FG x & FG y = F(G x & G y)
            (Node::Until(TRUE, x), Node::Until(TRUE, y))
                if self.class(x).universal && self.class(y).universal =>
            {
                let both = self.and(x, y);
                self.until(TRUE, both)
            }
            _ => self.intern(Node::And(a.min(b), a.max(b))),
        }
    }

    fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.node(a), self.node(b)) {
            _ if self.implies(a, b) => b,
            _ if self.implies(b, a) => a,
            (Node::Literal(x, p), Node::Literal(y, q)) if x == y && p != q => TRUE,
            (Node::Next(x), Node::Next(y)) => {
                let one = self.or(x, y);
                self.next(one)
            }
            (Node::Until(left, x), Node::Until(same, y)) if left == same => {
                let one = self.or(x, y);
                self.until(left, one)
            }
            // GF x | GF y = G(F x | F y)
            (Node::Release(FALSE, x), Node::Release(FALSE, y))
                if self.class(x).eventual && self.class(y).eventual =>
            {
                let one = self.or(x, y);
                self.release(FALSE, one)
            }
            _ => self.intern(Node::Or(a.min(b), a.max(b))),
        }
    }

    fn next(&mut self, a: NodeId) -> NodeId {
        let class = self.class(a);
        if class.eventual && class.universal {
            return a;
        }
        self.intern(Node::Next(a))
    }

    fn until(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.node(a), self.node(b)) {
            _ if self.class(b).eventual || self.implies(a, b) => b,
            (_, Node::Until(x, y)) if self.implies(x, a) => self.until(a, y),
            (_, Node::Until(x, _)) if self.implies(a, x) => b,
            (Node::Constant(true), Node::Next(y)) => {
                let inner = self.until(TRUE, y);
                self.next(inner)
            }
            (Node::Next(x), Node::Next(y)) => {
                let inner = self.until(x, y);
                self.next(inner)
            }
            _ => self.intern(Node::Until(a, b)),
        }
    }

    fn release(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.node(a), self.node(b)) {
            _ if self.class(b).universal || self.implies(b, a) => b,
            (_, Node::Release(x, y)) if self.implies(a, x) => self.release(a, y),
            (_, Node::Release(x, _)) if self.implies(x, a) => b,
            (Node::Constant(false), Node::Next(y)) => {
                let inner = self.release(FALSE, y);
                self.next(inner)
            }
            (Node::Next(x), Node::Next(y)) => {
                let inner = self.release(x, y);
                self.next(inner)
            }
            _ => self.intern(Node::Release(a, b)),
        }
    }

    /// Sound but not complete.
    fn implies(&mut self, a: NodeId, b: NodeId) -> bool {
        if a == b || a == FALSE || b == TRUE {
            return true;
        }
        if let Some(&known) = self.implications.get(&(a, b)) {
            return known;
        }
        if self.implications.len() >= MAX_IMPLICATIONS {
            return false;
        }
        let holds = self.implies_by_premise(a, b)
            || self.implies_by_conclusion(a, b)
            || self.implies_by_operands(a, b);
        self.implications.insert((a, b), holds);
        holds
    }

    fn implies_by_premise(&mut self, a: NodeId, b: NodeId) -> bool {
        match self.node(a) {
            Node::And(x, y) => self.implies(x, b) || self.implies(y, b),
            Node::Until(_, y) | Node::Next(y) if self.class(b).eventual => self.implies(y, b),
            Node::Or(x, y) | Node::Until(x, y) => self.implies(x, b) && self.implies(y, b),
            Node::Release(_, y) => self.implies(y, b),
            _ => false,
        }
    }

    fn implies_by_conclusion(&mut self, a: NodeId, b: NodeId) -> bool {
        match self.node(b) {
            Node::Or(x, y) => self.implies(a, x) || self.implies(a, y),
            Node::Release(_, y) | Node::Next(y) if self.class(a).universal => self.implies(a, y),
            Node::And(x, y) | Node::Release(x, y) => self.implies(a, x) && self.implies(a, y),
            Node::Until(_, y) => self.implies(a, y),
            _ => false,
        }
    }

    fn implies_by_operands(&mut self, a: NodeId, b: NodeId) -> bool {
        match (self.node(a), self.node(b)) {
            (Node::Next(x), Node::Next(y)) => self.implies(x, y),
            (Node::Until(w, x), Node::Until(y, z)) | (Node::Release(w, x), Node::Release(y, z)) => {
                self.implies(w, y) && self.implies(x, z)
            }
            _ => false,
        }
    }

    fn class(&self, id: NodeId) -> Class {
        self.classes[id.0]
    }

    fn intern(&mut self, node: Node) -> NodeId {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            let (eventual, universal) = match node {
                Node::Constant(_) => (true, true),
                Node::Literal(..) => (false, false),
                Node::And(a, b) | Node::Or(a, b) => {
                    let (a, b) = (self.class(a), self.class(b));
                    (a.eventual && b.eventual, a.universal && b.universal)
                }
                Node::Next(a) => (self.class(a).eventual, self.class(a).universal),
                Node::Until(a, b) => (a == TRUE, a == TRUE && self.class(b).universal),
                Node::Release(a, b) => (a == FALSE && self.class(b).eventual, a == FALSE),
            };
            self.classes.push(Class {
                eventual,
                universal,
            });
        }
        NodeId(index)
    }
}
