//! Generated code repeats its clauses with other numbers. Pieces that differ only in their digits
//! have one shape, so the nodes of one serve for all.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Extent, Kind, Node, literals};

/// Nodes take about 15 times the bytes of their text.
const MAX_KEPT_BYTES: usize = 1 << 20;
const MAX_SEEN: usize = 200_000;

/// A piece of text, and where it starts in its file.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub start: u32,
}

struct Template {
    start: u32,
    nodes: Vec<Node>,
}

#[derive(Default)]
pub(super) struct Repeats {
    /// A shape is kept only once it comes again, as most never do.
    seen: FxHashSet<u64>,
    templates: FxHashMap<Vec<u8>, Template>,
    kept_bytes: usize,
}

impl Repeats {
    /// Adds the piece's nodes, with `parse` unless its shape is known.
    pub fn add(
        &mut self,
        piece: Piece,
        nodes: &mut Vec<Node>,
        parse: impl FnOnce(&mut Vec<Node>) -> Option<()>,
    ) -> Option<()> {
        // Only in an escape does the grammar tell one digit from another.
        if piece.text.contains('\\') {
            return parse(nodes);
        }
        let blur = |byte: u8| if byte.is_ascii_digit() { b'0' } else { byte };
        let shape = Vec::from_iter(piece.text.bytes().map(blur));
        if self.seen.len() > MAX_SEEN || self.kept_bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        if self.seen.insert(FxBuildHasher.hash_one(&shape)) {
            return parse(nodes);
        }
        if let Some(template) = self.templates.get(&shape) {
            let copy = |node| refitted(node, template.start, piece);
            nodes.extend(template.nodes.iter().map(copy));
            return Some(());
        }
        let first = nodes.len();
        parse(nodes)?;
        if nodes[first..].iter().all(can_be_refitted) {
            self.kept_bytes += shape.len();
            let (start, nodes) = (piece.start, nodes[first..].to_vec());
            self.templates.insert(shape, Template { start, nodes });
        }
        Some(())
    }
}

fn can_be_refitted(node: &Node) -> bool {
    !matches!(node.kind, Kind::Oversized | Kind::Attribute(_))
        && node.children.iter().all(can_be_refitted)
}

/// A copy of a node of the piece that starts at `from`, with the places and literals of another.
fn refitted(node: &Node, from: u32, piece: Piece) -> Node {
    let (start, end) = (node.extent.start - from, node.extent.end - from);
    let token = &piece.text[start as usize..end as usize];
    let kind = match node.kind {
        _ if !node.children.is_empty() || !token.bytes().any(|own| own.is_ascii_digit()) => {
            node.kind.clone()
        }
        Kind::Atom(_) => literals::atom(token),
        Kind::Var(_) => literals::variable(token),
        Kind::Int(_) if token.starts_with('$') => literals::character(token),
        Kind::Int(_) => literals::integer(token),
        Kind::Float(_) => literals::float(token),
        Kind::Text(_) | Kind::BinaryText(_) => literals::string(token),
        _ => node.kind.clone(),
    };
    let children = node.children.iter().map(|own| refitted(own, from, piece));
    Node {
        kind,
        extent: Extent {
            start: piece.start + start,
            end: piece.start + end,
        },
        parenthesized: node.parenthesized,
        children: children.collect(),
    }
}
