//! From the tree of tree-sitter to an [`Ast`].

use std::sync::LazyLock;

use deadlock_beam::tree::{Extent, MAX_DEPTH};
use deadlock_model::{GapKind, Name, name};
use tree_sitter::{Language, Node, TreeCursor};

use super::draft::Draft;
use super::{Ast, Form, literals};

/// Their operands are prose or types, and much of a file.
const UNREAD_ATTRIBUTES: [&str; 7] = [
    "doc",
    "moduledoc",
    "opaque",
    "spec",
    "type",
    "typedoc",
    "typep",
];

/// Asking a node for its kind checks the text of the name each time.
fn kind(node: Node) -> &'static str {
    static KINDS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let grammar = Language::from(tree_sitter_elixir::LANGUAGE);
        let ids = 0..grammar.node_kind_count() as u16;
        Vec::from_iter(ids.map(|id| grammar.node_kind_for_id(id).unwrap_or_default().into()))
    });
    let known = KINDS.get(usize::from(node.kind_id()));
    known.map_or("ERROR", String::as_str)
}

/// What follows the head of a function whose body cannot be parsed.
pub(super) const LOST_BODY: &str = ", do: __LOST__";

pub(super) struct Converter<'t> {
    draft: &'t Draft,
    /// To make one for each node would cost an allocation.
    cursor: TreeCursor<'t>,
    depth: u32,
}

impl<'t> Converter<'t> {
    pub fn new(draft: &'t Draft, root: Node<'t>) -> Self {
        Self {
            draft,
            cursor: root.walk(),
            depth: 0,
        }
    }

    fn text(&self, node: Node) -> &'t str {
        self.draft.text.get(node.byte_range()).unwrap_or_default()
    }

    fn extent(&self, node: Node) -> Extent {
        self.draft.extent(node.byte_range())
    }

    /// The named children, without comments.
    fn parts(&mut self, node: Node<'t>) -> Vec<Node<'t>> {
        let is_part = |node: &Node| node.is_named() && kind(*node) != "comment";
        node.children(&mut self.cursor).filter(is_part).collect()
    }

    /// The text of an operator, and its operands.
    fn operation(&mut self, node: Node<'t>) -> Option<(&'t str, Vec<Node<'t>>)> {
        let (mut operator, mut operands) = (None, Vec::with_capacity(2));
        for child in node.children(&mut self.cursor) {
            match child.is_named() {
                true => operands.extend((kind(child) != "comment").then_some(child)),
                false => operator = operator.or(Some(child)),
            }
        }
        Some((self.text(operator?), operands))
    }

    fn unreadable(&self, node: Node, cause: &str) -> Ast {
        let form = Form::Unreadable(GapKind::Syntax, cause.into());
        Ast::leaf(form, self.extent(node))
    }

    fn damaged(&self, node: Node) -> Ast {
        self.unreadable(node, "The code has a syntax error.")
    }

    pub fn convert(&mut self, node: Node<'t>) -> Ast {
        if self.depth >= MAX_DEPTH {
            return self.unreadable(node, "The code is nested too deeply.");
        }
        let is_sequence = || matches!(kind(node), "source" | "block" | "body");
        let is_fault = |node: Node| node.is_error() || node.is_missing();
        if node.has_error()
            && (is_fault(node) || (!is_sequence() && node.children(&mut node.walk()).any(is_fault)))
        {
            return self.damaged(node);
        }
        self.depth += 1;
        let converted = self.intact(node).unwrap_or_else(|| self.damaged(node));
        self.depth -= 1;
        converted
    }

    fn intact(&mut self, node: Node<'t>) -> Option<Ast> {
        let (text, extent) = (self.text(node), self.extent(node));
        let leaf = |form| Some(Ast::leaf(form, extent));
        let (form, children) = match kind(node) {
            "identifier" if LOST_BODY.strip_suffix(text) == Some(", do: ") => {
                return leaf(Form::Unknown);
            }
            "identifier" | "operator_identifier" => return leaf(Form::Var((name(text), 0))),
            "atom" => return leaf(Form::Atom(name(text.get(1..)?))),
            "keyword" => return leaf(Form::Atom(name(text.trim_end().strip_suffix(':')?))),
            "boolean" | "nil" => return leaf(Form::Atom(name(text))),
            "alias" => return leaf(Form::Alias(self.alias(node))),
            "integer" => return leaf(literals::integer(text)),
            "float" => return leaf(literals::float(text)),
            "char" => return leaf(literals::character(text)),
            "string" => return Some(self.string(node)),
            "charlist" => return Some(as_charlist(self.string(node))),
            "quoted_atom" | "quoted_keyword" => return Some(as_atom(self.string(node))),
            "sigil" => return self.sigil(node),
            "source" | "block" | "body" => return Some(self.block(node)),
            "list" | "keywords" => (Form::List, self.elements(node)),
            "tuple" | "pair" => (Form::Tuple, self.inside(node)),
            "bitstring" => (Form::Bits, self.inside(node)),
            "access_call" => match self.parts(node)[..] {
                [subject, key] => (Form::Index, self.all(&[subject, key])),
                _ => return None,
            },
            "anonymous_function" => (Form::Fn, self.inside(node)),
            "stab_clause" => (Form::Clause, self.clause(node)?),
            "map" => self.map(node)?,
            "unary_operator" => self.unary(node)?,
            "binary_operator" => self.binary(node)?,
            "dot" => self.dot(node)?,
            "call" => self.call(node)?,
            _ => return None,
        };
        Some(Ast::new(form, extent, children))
    }

    fn all(&mut self, nodes: &[Node<'t>]) -> Vec<Ast> {
        nodes.iter().map(|node| self.convert(*node)).collect()
    }

    fn inside(&mut self, node: Node<'t>) -> Vec<Ast> {
        let parts = self.parts(node);
        self.all(&parts)
    }

    fn block(&mut self, node: Node<'t>) -> Ast {
        let parts = self.parts(node);
        self.sequence(node, &parts)
    }

    fn alias(&self, node: Node<'t>) -> Name {
        match self.text(node) {
            text if text.contains(char::is_whitespace) => {
                name(&String::from_iter(text.split_whitespace()))
            }
            text => name(text),
        }
    }

    fn sequence(&mut self, whole: Node<'t>, nodes: &[Node<'t>]) -> Ast {
        let mut steps = self.all(nodes);
        match &steps[..] {
            [first, ..] if first.form == Form::Clause => {
                Ast::new(Form::Clauses, self.extent(whole), steps)
            }
            [only] if only.call_of("unquote_splicing").is_none() => steps.remove(0),
            _ => Ast::new(Form::Block, self.extent(whole), steps),
        }
    }

    /// Keywords at the end count as elements.
    fn elements(&mut self, node: Node<'t>) -> Vec<Ast> {
        let mut elements = Vec::new();
        for part in self.parts(node) {
            let own = self.convert(part);
            match kind(part) == "keywords" && own.form == Form::List {
                true => elements.extend_from_slice(own.children()),
                false => elements.push(own),
            }
        }
        elements
    }

    fn clause(&mut self, node: Node<'t>) -> Option<Vec<Ast>> {
        let (mut patterns, mut guard) = (node.child_by_field_name("left"), None);
        if let Some(guarded) = patterns.filter(|pattern| kind(*pattern) == "binary_operator") {
            patterns = guarded.child_by_field_name("left");
            guard = Some(self.convert(guarded.child_by_field_name("right")?));
        }
        let head = self.extent(patterns.unwrap_or(node));
        let mut patterns = patterns
            .map(|pattern| self.inside(pattern))
            .unwrap_or_default();
        // The grammar may give the guard to the last pattern.
        if let Some((last, node)) =
            (patterns.last()).and_then(|pattern| pattern.operands_of("when"))
        {
            let (last, own) = (last.clone(), node.clone());
            *patterns.last_mut()? = last;
            guard = Some(match guard {
                Some(other) => own.call_here("when", [own.clone(), other]),
                None => own,
            });
        }
        let body = match node.child_by_field_name("right") {
            Some(body) => self.convert(body),
            None => Ast::leaf(Form::Block, self.extent(node)),
        };
        let parts = [Ast::new(Form::List, head, patterns), body];
        Some(parts.into_iter().chain(guard).collect())
    }

    fn map(&mut self, node: Node<'t>) -> Option<(Form, Vec<Ast>)> {
        let all = self.parts(node);
        let find = |wanted| all.iter().copied().find(|node| kind(*node) == wanted);
        let mut entries = find("map_content").map_or(Vec::new(), |node| self.elements(node));
        let mut form = Form::Map;
        if let Some((map, first)) = entries.first().and_then(|entry| entry.operands_of("|")) {
            let pairs = first.items().unwrap_or(std::slice::from_ref(first));
            let start = Vec::from_iter([map].into_iter().chain(pairs).cloned());
            entries.splice(..1, start);
            form = Form::MapUpdate;
        }
        for entry in &mut entries {
            if entry.call_of("=>").is_some() {
                entry.form = Form::Tuple;
            }
        }
        Some(match find("struct") {
            Some(part) => {
                let name = self.inside(part).into_iter().next()?;
                (
                    Form::Struct,
                    vec![name, Ast::new(form, self.extent(node), entries)],
                )
            }
            None => (form, entries),
        })
    }

    fn unary(&mut self, node: Node<'t>) -> Option<(Form, Vec<Ast>)> {
        let (operator, operands) = self.operation(node)?;
        let operand = *operands.last()?;
        if operator == "@"
            && let Some(target) = operand.child_by_field_name("target")
            && UNREAD_ATTRIBUTES.contains(&self.text(target))
            && kind(operand) == "call"
            && !operand.has_error()
        {
            return Some((Form::Block, Vec::new()));
        }
        let operand = self.convert(operand);
        Some(match (operator, &operand.form) {
            ("-", Form::Int(number)) => (Form::Int(number.wrapping_neg()), Vec::new()),
            ("-", Form::Float(number)) => (Form::Float(-number), Vec::new()),
            _ => (Form::Call(name(operator)), vec![operand]),
        })
    }

    fn binary(&mut self, node: Node<'t>) -> Option<(Form, Vec<Ast>)> {
        let (operator, operands) = self.operation(node)?;
        let [left, right] = operands[..] else {
            return None;
        };
        let operands = self.all(&[left, right]);
        if operator.starts_with("not") {
            let test = Ast::new(Form::Call(name("in")), self.extent(node), operands);
            return Some((Form::Call(name("not")), vec![test]));
        }
        Some((Form::Call(name(operator)), operands))
    }

    fn dot(&mut self, node: Node<'t>) -> Option<(Form, Vec<Ast>)> {
        let [left, right] = self.parts(node)[..] else {
            return None;
        };
        let mut children = vec![self.convert(left)];
        if kind(right) == "alias" {
            return Some((Form::Alias(self.alias(right)), children));
        }
        children.extend(self.inside(right));
        Some((Form::Aliases, children))
    }

    fn call(&mut self, node: Node<'t>) -> Option<(Form, Vec<Ast>)> {
        let all = self.parts(node);
        let (target, rest) = all.split_first()?;
        let (form, mut children) = match kind(*target) {
            "identifier" => (Form::Call(name(self.text(*target))), Vec::new()),
            "dot" => match self.parts(*target)[..] {
                [fun] => (Form::Apply, vec![self.convert(fun)]),
                [subject, function] => {
                    let function = match kind(function) {
                        "string" | "charlist" => as_atom(self.string(function)).atom()?,
                        _ => name(self.text(function)),
                    };
                    let form = match rest {
                        [] => Form::Field(function),
                        _ => Form::Remote(function),
                    };
                    (form, vec![self.convert(subject)])
                }
                _ => return None,
            },
            _ => (Form::Invoke, vec![self.convert(*target)]),
        };
        for part in rest {
            if part.has_error()
                && part
                    .children(&mut part.walk())
                    .any(|child| child.is_missing())
            {
                return None;
            }
            match kind(*part) {
                "do_block" => children.push(self.sections(*part)),
                _ => children.extend(self.inside(*part)),
            }
        }
        Some((form, children))
    }

    /// `do`, `else` and the others, as a keyword list.
    fn sections(&mut self, node: Node<'t>) -> Ast {
        let all = self.parts(node);
        let is_section = |node: &Node| kind(*node).ends_with("_block");
        let (first, others) = all.split_at(all.iter().position(is_section).unwrap_or(all.len()));
        let others = Vec::from_iter(others.iter().map(|node| (*node, self.parts(*node))));
        let extent = self.extent(node);
        let section = |(node, steps): (Node<'t>, Vec<Node<'t>>)| {
            if !kind(node).ends_with("_block") {
                return self.damaged(node);
            }
            let body = self.sequence(node, &steps);
            let key = body.atom_here(name(kind(node).trim_end_matches("_block")));
            Ast::new(Form::Tuple, self.extent(node), [key, body])
        };
        let sections = std::iter::once((node, first.to_vec())).chain(others);
        Ast::new(Form::List, extent, sections.map(section))
    }

    /// The content of any quotes.
    fn string(&mut self, node: Node<'t>) -> Ast {
        let is_heredoc = ["\"\"\"", "'''"].iter().any(|word| {
            let text = self.text(node).trim_end_matches(char::is_alphanumeric);
            text.len() > 6 && text.ends_with(word)
        });
        let closing_line = self.text(node).rsplit('\n').next().unwrap_or_default();
        let margin = &closing_line[..closing_line.len() - closing_line.trim_start().len()];
        let line_start = format!("\n{}", if is_heredoc { margin } else { "" });
        let (mut pieces, mut text, mut is_first) = (Vec::new(), String::new(), true);
        let extent = self.extent(node);
        let piece = |text: &str| Ast::leaf(Form::Text(text.into()), extent);
        for part in self.parts(node) {
            match kind(part) {
                "quoted_content" if self.text(part).contains('\n') => {
                    let lines = self.text(part).replace("\r\n", "\n");
                    let mut lines = lines.replace(&line_start, "\n");
                    if !self.text(node).starts_with("~S") {
                        lines = lines.replace("\\\n", "");
                    }
                    let opening = lines.find('\n').filter(|_| is_heredoc && is_first);
                    text += &lines[opening.map_or(0, |at| at + 1)..];
                }
                "quoted_content" => text += self.text(part),
                "escape_sequence" => {
                    if literals::unescape(self.text(part), &mut text).is_none() {
                        pieces.push(Ast::leaf(Form::Unknown, self.extent(part)));
                    }
                }
                "interpolation" => {
                    let before = std::mem::take(&mut text);
                    pieces.extend((!before.is_empty()).then(|| piece(&before)));
                    pieces.push(self.block(part));
                }
                _ => continue,
            }
            is_first = false;
        }
        if pieces.is_empty() {
            return piece(&text);
        }
        pieces.extend((!text.is_empty()).then(|| piece(&text)));
        Ast::new(Form::Interpolation, self.extent(node), pieces)
    }

    fn sigil(&mut self, node: Node<'t>) -> Option<Ast> {
        let all = self.parts(node);
        let find = |wanted| all.iter().find(|node| kind(**node) == wanted);
        let letter = self.text(*find("sigil_name")?);
        let modifiers = find("sigil_modifiers").map_or("", |node| self.text(*node));
        let content = self.string(node);
        Some(match (letter, &content.form) {
            ("s" | "S", _) => content,
            ("c" | "C", _) => as_charlist(content),
            ("w" | "W", Form::Text(text)) => {
                let word = |text: &str| match content.with(Form::Text(text.into()), []) {
                    word if modifiers == "a" => as_atom(word),
                    word if modifiers == "c" => as_charlist(word),
                    word => word,
                };
                content.with(Form::List, text.split_whitespace().map(word))
            }
            _ => {
                // A macro gets even a plain text as the parts of a string.
                let parts = match content.form {
                    Form::Interpolation => content.clone(),
                    _ => content.with(Form::Interpolation, [content.clone()]),
                };
                let modifiers = content.with(Form::Charlist(modifiers.into()), []);
                content.call_here(&format!("sigil_{letter}"), [parts, modifiers])
            }
        })
    }
}

fn as_atom(string: Ast) -> Ast {
    match &string.form {
        Form::Text(text) => string.atom_here(name(text)),
        _ => string.remote_here("Elixir.String", "to_atom", [string.clone()]),
    }
}

fn as_charlist(string: Ast) -> Ast {
    match &string.form {
        Form::Text(text) => string.with(Form::Charlist(text.clone()), []),
        _ => string.remote_here("Elixir.String", "to_charlist", [string.clone()]),
    }
}
