//! Runs tree-sitter on a skeleton, and copies its tree into plain nodes.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use deadlock_model::{Name, Span};
use rustc_hash::FxHashSet;
use tree_sitter::{Language, Parser, TreeCursor};

use super::skeleton::{Skeleton, typedef_names};
use super::{ExpressionKind, Extent, Item, Operand, StatementKind};
use crate::bounds::MAX_DEPTH;
use crate::preprocess::lexer::Token;
use crate::sources::{Outcome, refuse};

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_c::LANGUAGE.into());

/// Looking a name up here is cheaper than asking a node for it.
static KINDS: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    let ids = 0..LANGUAGE.node_kind_count() as u16;
    ids.map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or(""))
        .collect()
});

/// A named node of tree-sitter.
pub(super) struct Node {
    pub kind: &'static str,
    pub at: Extent,
    pub children: Vec<Node>,
    /// The first token in it that belongs to no child, such as its operator.
    pub sign: Option<usize>,
}

pub(super) struct Converter<'a> {
    pub tokens: &'a [Token],
    typedefs: FxHashSet<Name>,
    /// How many type operators are open. Each has a parse of its own, with less room for nesting.
    parses: usize,
}

pub(crate) fn parse(tokens: &[Token]) -> Outcome<Vec<Item>> {
    let mut converter = Converter {
        tokens,
        typedefs: typedef_names(tokens),
        parses: 0,
    };
    let mut skeleton = Skeleton::default();
    skeleton.add(tokens, 0..tokens.len(), &converter.typedefs)?;
    if skeleton.text.is_empty() {
        return Ok(Vec::new());
    }
    let mut items = Vec::new();
    for node in &converter.tree(&skeleton)?.children {
        if node.kind == "function_definition" {
            let (body, head) = converter.last_and_rest(node)?;
            let declaration = converter.declaration_of(head, node.at)?;
            items.push(Item::Function(declaration, converter.statement(body)?));
            continue;
        }
        match converter.statement(node)?.kind {
            StatementKind::Declaration(declaration) => items.push(Item::Declaration(*declaration)),
            StatementKind::Expression(call) if converter.text(node).ends_with("tatic_assert") => {
                items.push(Item::StaticAssertion(call));
            }
            StatementKind::Block(inner) if inner.is_empty() => {}
            _ => {
                return refuse(
                    converter.span(node),
                    "syntax error: this is not a declaration",
                );
            }
        }
    }
    Ok(items)
}

impl Converter<'_> {
    fn tree(&self, skeleton: &Skeleton) -> Outcome<Node> {
        thread_local! {
            static PARSER: RefCell<Parser> = {
                let mut parser = Parser::new();
                parser.set_language(&LANGUAGE).expect("the grammar suits the runtime");
                RefCell::new(parser)
            };
        }
        let tree = PARSER
            .with_borrow_mut(|parser| parser.parse(&skeleton.text, None))
            .expect("nothing cancels a parse");
        if tree.root_node().has_error() {
            return self.syntax_error(tree.root_node(), skeleton);
        }
        self.copy(&mut tree.walk(), skeleton, MAX_DEPTH >> self.parses.min(4))
    }

    fn syntax_error<T>(&self, mut node: tree_sitter::Node, skeleton: &Skeleton) -> Outcome<T> {
        let mut cursor = node.walk();
        while let Some(child) = node.children(&mut cursor).find(|child| child.has_error()) {
            node = child;
        }
        // An error node may begin with everything that was read well before it.
        let is_sound = |child: &tree_sitter::Node| {
            child.kind().ends_with("_definition") || child.kind() == "declaration"
        };
        let start = node
            .children(&mut cursor)
            .find(|child| !is_sound(child))
            .unwrap_or(node);
        let offset = start.start_byte().saturating_sub(node.is_missing().into());
        let token = self.tokens[skeleton.extent(offset..offset).first];
        let message = if node.is_missing() {
            format!(
                "syntax error: expected `{}` after `{}`",
                node.kind(),
                token.text
            )
        } else {
            format!("syntax error near `{}`", token.text)
        };
        refuse(token.span, message)
    }

    fn copy(&self, cursor: &mut TreeCursor, skeleton: &Skeleton, room: usize) -> Outcome<Node> {
        let original = cursor.node();
        let mut node = Node {
            kind: KINDS[usize::from(original.kind_id())],
            at: skeleton.extent(original.byte_range()),
            children: Vec::new(),
            sign: None,
        };
        if room == 0 {
            return refuse(self.span(&node), "this code is nested too deeply");
        }
        if cursor.goto_first_child() {
            loop {
                let child = cursor.node();
                if child.is_named() {
                    // An `else if` costs one level, not two.
                    let room = room - usize::from(node.kind != "else_clause");
                    node.children.push(self.copy(cursor, skeleton, room)?);
                } else if node.sign.is_none() {
                    let start = child.start_byte();
                    node.sign = Some(skeleton.extent(start..start).first);
                }
                if !cursor.goto_next_sibling() {
                    break;
                }
            }
            cursor.goto_parent();
        }
        Ok(node)
    }

    /// The type or the expression in these parentheses, which the skeleton had left out.
    pub fn operand_in(&mut self, range: Range<usize>) -> Outcome<Operand> {
        const MAX_PARSES: usize = 12;
        let at = Extent {
            first: range.start,
            last: range.end - 1,
        };
        if self.parses == MAX_PARSES {
            return refuse(at.span(self.tokens), "this type is nested too deeply");
        }
        let mut skeleton = Skeleton::default();
        skeleton.push("sizeof", at);
        skeleton.add(self.tokens, range, &self.typedefs)?;
        skeleton.push(";", at);
        self.parses += 1;
        let tree = self.tree(&skeleton)?;
        let [statement] = self.parts(&tree)?;
        let [size] = self.parts(statement)?;
        let size = self.expression(size)?;
        self.parses -= 1;
        match *size.kind {
            ExpressionKind::SizeOf(operand) => Ok(operand),
            _ => self.unexpected(&tree),
        }
    }

    pub fn span(&self, node: &Node) -> Span {
        node.at.span(self.tokens)
    }

    pub fn name(&self, node: &Node) -> Name {
        self.tokens[node.at.first].text
    }

    /// Of its first token.
    pub fn text(&self, node: &Node) -> &'static str {
        self.name(node).as_str()
    }

    pub fn sign(&self, node: &Node) -> &'static str {
        node.sign
            .map_or("", |index| self.tokens[index].text.as_str())
    }

    pub fn unexpected<T>(&self, node: &Node) -> Outcome<T> {
        refuse(
            self.span(node),
            format!("syntax error near `{}`", self.text(node)),
        )
    }

    pub fn parts<'n, const N: usize>(&self, node: &'n Node) -> Outcome<&'n [Node; N]> {
        node.children[..]
            .try_into()
            .or_else(|_| self.unexpected(node))
    }

    pub fn last_and_rest<'n>(&self, node: &'n Node) -> Outcome<(&'n Node, &'n [Node])> {
        node.children
            .split_last()
            .map_or_else(|| self.unexpected(node), Ok)
    }
}
