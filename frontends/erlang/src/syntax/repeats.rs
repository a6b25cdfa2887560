//! Wrappers, tables and generated code repeat their clauses with other names and numbers. The nodes
//! of one such piece serve for all of its shape.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::shape::Shape;
use super::{Extent, Kind, Node, literals};

/// Nodes take about 40 times the bytes of their shape.
const MAX_KEPT_BYTES: usize = 1 << 19;
const MAX_SEEN: usize = 200_000;

/// A piece of text, and where it starts in its file.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub start: u32,
}

#[derive(Default)]
pub(super) struct Repeats {
    shape: Shape,
    /// A shape is kept only once it comes again, as most never do.
    seen: FxHashSet<u64>,
    /// The extents of these nodes count in bytes of the shape.
    templates: FxHashMap<Vec<u8>, Vec<Node>>,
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
        if piece.text.starts_with('-') || !Shape::fits(piece.text) {
            return parse(nodes);
        }
        if self.seen.len() > MAX_SEEN || self.kept_bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        self.shape.read(piece.text);
        let Shape { bytes, starts } = &self.shape;
        if self.seen.insert(FxBuildHasher.hash_one(bytes)) {
            return parse(nodes);
        }
        if let Some(templates) = self.templates.get(bytes) {
            nodes.extend(templates.iter().map(|own| filled(own, starts, piece)));
            return Some(());
        }
        let first = nodes.len();
        parse(nodes)?;
        if let Some(templates) = templates(&nodes[first..], starts, piece) {
            self.kept_bytes += bytes.len();
            self.templates.insert(bytes.clone(), templates);
        }
        Some(())
    }
}

/// `None` if a node depends on the text in a way that [`filled`] cannot repeat.
fn templates(nodes: &[Node], starts: &[u32], piece: Piece) -> Option<Vec<Node>> {
    let position = |offset: u32| Some(starts.binary_search(&(offset - piece.start)).ok()? as u32);
    let template = |node: &Node| match node.kind {
        Kind::Oversized | Kind::Attribute(_) => None,
        _ => Some(Node {
            kind: node.kind.clone(),
            extent: Extent {
                start: position(node.extent.start)?,
                end: position(node.extent.end)?,
            },
            parenthesized: node.parenthesized,
            children: templates(&node.children, starts, piece)?,
        }),
    };
    nodes.iter().map(template).collect()
}

/// A template with the places and literals of a piece.
fn filled(template: &Node, starts: &[u32], piece: Piece) -> Node {
    let [start, end] = [template.extent.start, template.extent.end].map(|own| starts[own as usize]);
    let token = &piece.text[start as usize..end as usize];
    let kind = match template.kind {
        Kind::Atom(_) => literals::atom(token),
        Kind::Var(_) => literals::variable(token),
        Kind::Int(_) if token.starts_with('$') => literals::character(token),
        Kind::Int(_) => literals::integer(token),
        Kind::Float(_) => literals::float(token),
        Kind::Text(_) | Kind::BinaryText(_) => literals::string(token),
        _ => template.kind.clone(),
    };
    let children = template.children.iter();
    Node {
        kind,
        extent: Extent {
            start: piece.start + start,
            end: piece.start + end,
        },
        parenthesized: template.parenthesized,
        children: children.map(|own| filled(own, starts, piece)).collect(),
    }
}
