//! Wrappers, tables and generated code repeat their clauses with other names and numbers. The nodes
//! of one such piece serve for all of its shape.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::shape::{Shape, is_keyword};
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
        parse: impl FnOnce(Option<&Shape>, &mut Vec<Node>) -> Option<()>,
    ) -> Option<()> {
        if self.seen.len() > MAX_SEEN || self.kept_bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        if self.shape.read(piece.text).is_none() {
            return parse(None, nodes);
        }
        let (shape, bytes) = (&self.shape, &self.shape.bytes);
        if self.seen.insert(FxBuildHasher.hash_one(bytes)) {
            return parse(Some(shape), nodes);
        }
        if let Some(templates) = self.templates.get(bytes) {
            nodes.extend(
                templates
                    .iter()
                    .map(|template| filled(template, shape, piece)),
            );
            return Some(());
        }
        let first = nodes.len();
        parse(Some(shape), nodes)?;
        if let Some(templates) = templates(&nodes[first..], shape, piece) {
            self.kept_bytes += bytes.len();
            self.templates.insert(bytes.clone(), templates);
        }
        Some(())
    }
}

/// `None` if a node depends on the text in a way that [`filled`] cannot repeat.
fn templates(nodes: &[Node], shape: &Shape, piece: Piece) -> Option<Vec<Node>> {
    let extent = |extent: Extent| {
        let text = (extent.start - piece.start) as usize..(extent.end - piece.start) as usize;
        let part = shape.part_for(text);
        Extent {
            start: part.start as u32,
            end: part.end as u32,
        }
    };
    let template = |node: &Node| match node.kind {
        Kind::Unknown => None,
        Kind::Attribute(name) if !is_keyword(name.as_bytes()) => None,
        _ => Some(Node {
            kind: node.kind.clone(),
            extent: extent(node.extent),
            parenthesized: node.parenthesized,
            children: templates(&node.children, shape, piece)?,
        }),
    };
    nodes.iter().map(template).collect()
}

/// A template with the places and literals of a piece.
fn filled(template: &Node, shape: &Shape, piece: Piece) -> Node {
    let range = shape.origin(template.extent.start as usize..template.extent.end as usize);
    let (start, end, token) = (range.start as u32, range.end as u32, &piece.text[range]);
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
        children: children.map(|child| filled(child, shape, piece)).collect(),
    }
}
