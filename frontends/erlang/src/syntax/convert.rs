//! Copies a tree-sitter tree into [`Node`]s.

use deadlock_model::GapKind;
use tree_sitter::TreeCursor;

use super::grammar::{Rule, rule};
use super::shape::Shape;
use super::{Extent, Kind, MAX_DEPTH, Node};

/// A constant collection with more elements than this is a table of data.
const MAX_CONSTANT_ELEMENTS: usize = 512;

/// Where a syntax error lies. It spoils everything up to the statement around it.
pub(super) struct Damage(pub Extent);

pub(super) struct Converter<'a> {
    pub text: &'a str,
    /// Where `text` starts in its file.
    pub offset: usize,
    /// What has been parsed in place of the text.
    pub shape: Option<&'a Shape>,
    /// The finished children of the nodes that are under way.
    pub nodes: Vec<Node>,
}

impl Damage {
    pub fn node(&self) -> Node {
        Node::unreadable(GapKind::Syntax, "The code has a syntax error.", self.0)
    }
}

impl<'a> Converter<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self {
            text,
            offset,
            shape: None,
            nodes: Vec::new(),
        }
    }

    pub fn extent(&self, node: tree_sitter::Node) -> Extent {
        let range = node.start_byte()..node.end_byte();
        let range = (self.shape).map_or(range.clone(), |shape| shape.origin(range));
        Extent {
            start: (self.offset + range.start) as u32,
            end: (self.offset + range.end) as u32,
        }
    }

    /// Pushes what the cursor's node becomes. `suspect` says that it may hold an error.
    pub fn convert(
        &mut self,
        cursor: &mut TreeCursor,
        suspect: bool,
        depth: u32,
    ) -> Result<(), Damage> {
        let source = cursor.node();
        self.apply(source, rule(source.kind_id()), cursor, suspect, depth)
    }

    fn apply(
        &mut self,
        source: tree_sitter::Node,
        rule: &Rule,
        cursor: &mut TreeCursor,
        suspect: bool,
        depth: u32,
    ) -> Result<(), Damage> {
        let suspect = suspect && source.has_error();
        let extent = self.extent(source);
        match rule {
            Rule::Skip => return Ok(()),
            Rule::Error => return Err(Damage(extent)),
            _ if suspect && source.is_missing() => return Err(Damage(extent)),
            Rule::Token(_) | Rule::Keyword => return Ok(()),
            Rule::Leaf(make) => {
                let range = extent.start as usize - self.offset..extent.end as usize - self.offset;
                let text = self.text.get(range).unwrap_or_default();
                self.nodes.push(Node::leaf(make(text), extent));
                return Ok(());
            }
            _ if depth >= MAX_DEPTH => {
                self.nodes.push(Node::too_deep(extent));
                return Ok(());
            }
            _ => {}
        }
        let first = self.nodes.len();
        let kind = self.children(rule, cursor, suspect, depth);
        if kind.is_err() {
            self.nodes.truncate(first);
        }
        match (kind?, rule) {
            (Some(Kind::Guarded), _) if self.nodes.len() == first + 1 => {}
            (Some(kind), _) => {
                let children = self.nodes.split_off(first);
                self.nodes.push(tidy(Node::new(kind, extent, children)));
            }
            (None, Rule::Parentheses) => self.nodes[first..]
                .iter_mut()
                .for_each(|node| node.parenthesized = true),
            (None, Rule::NamedAttribute) => {
                let mut parts = self.nodes.drain(first..);
                let name = parts.next().and_then(|name| name.atom());
                let operands = parts.collect();
                self.nodes
                    .extend(name.map(|name| Node::new(Kind::Attribute(name), extent, operands)));
            }
            (None, _) => {}
        }
        Ok(())
    }

    /// Pushes the children of the cursor's node, and gives its kind if it stays a node.
    fn children(
        &mut self,
        parent: &Rule,
        cursor: &mut TreeCursor,
        suspect: bool,
        depth: u32,
    ) -> Result<Option<Kind>, Damage> {
        let mut kind = match parent {
            Rule::Keep(kind) => Some(kind.clone()),
            _ => None,
        };
        if !cursor.goto_first_child() {
            return Ok(kind);
        }
        let mut outcome = Ok(());
        loop {
            let source = cursor.node();
            let child = rule(source.kind_id());
            match (child, parent) {
                (Rule::Token(token), Rule::WithToken(make)) => kind = Some(make(*token)),
                (Rule::Token(_), _) if !suspect => {}
                (Rule::Keyword, Rule::Keep(Kind::Try | Kind::Maybe)) => {
                    self.nodes
                        .push(Node::leaf(Kind::Keyword, self.extent(source)));
                }
                _ => outcome = self.apply(source, child, cursor, suspect, depth + 1),
            }
            if let (Err(damage), Some(Kind::Body)) = (&outcome, &kind) {
                self.nodes.push(damage.node());
                outcome = Ok(());
            }
            if outcome.is_err() || !cursor.goto_next_sibling() {
                break;
            }
        }
        cursor.goto_parent();
        outcome.map(|()| kind)
    }
}

fn tidy(mut node: Node) -> Node {
    match node.kind {
        Kind::Tuple | Kind::List | Kind::Map | Kind::Binary
            if node.children.len() > MAX_CONSTANT_ELEMENTS
                && node.children.iter().all(is_constant) =>
        {
            Node::leaf(Kind::Unknown, node.extent)
        }
        // The grammar reads `To ! Name = Message` as a match of the send.
        Kind::Match if matches!(&node.children[..], [send, _] if is_send(send)) => {
            let mut send = node.children.remove(0);
            let pattern = send.children.remove(1);
            send.extent = node.extent;
            node.extent.start = pattern.extent.start;
            node.children.insert(0, pattern);
            send.children.push(tidy(node));
            send
        }
        _ => node,
    }
}

fn is_send(node: &Node) -> bool {
    matches!(node.kind, Kind::Operator(name) if name == "!")
        && !node.parenthesized
        && node.children.len() == 2
}

fn is_constant(node: &Node) -> bool {
    match node.kind {
        Kind::Atom(_)
        | Kind::Int(_)
        | Kind::Float(_)
        | Kind::Text(_)
        | Kind::BinaryText(_)
        | Kind::Unknown => true,
        Kind::Operator(name) if name != "-" => false,
        Kind::Tuple
        | Kind::List
        | Kind::Map
        | Kind::Association(_)
        | Kind::Binary
        | Kind::Segment
        | Kind::Size
        | Kind::Types
        | Kind::Operator(_) => node.children.iter().all(is_constant),
        _ => false,
    }
}
