//! Runs tree-sitter, and keeps a syntax error from spreading beyond its form.

use std::cell::RefCell;
use std::ops::Range;

use tree_sitter::{Parser, Tree};

use super::convert::{Converter, Damage};
use super::grammar::{self, Rule};
use super::pieces::{blank_prefix, first_piece, is_unread};
use super::repeats::{Piece, Repeats};
use super::shape::Shape;
use super::{Extent, Kind, Node};

fn parse(text: impl AsRef<[u8]>) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            parser.set_language(&grammar::language()).expect("the grammar suits the runtime");
            RefCell::new(parser)
        };
    }
    PARSER
        .with_borrow_mut(|parser| parser.parse(text, None))
        .expect("nothing cancels a parse")
}

pub(crate) fn parse_and_drop(text: &str) {
    parse(text);
}

/// The terms of a file such as `rebar.config`. One with an error is [`Kind::Unreadable`].
pub(crate) fn parse_terms(text: &str) -> Vec<Node> {
    let tree = parse(text);
    let mut converter = Converter::new(text, 0);
    let root = tree.root_node();
    if root.is_error() {
        return vec![Damage(converter.extent(root)).node()];
    }
    for term in root.named_children(&mut root.walk()) {
        if let Err(damage) = converter.convert(&mut term.walk(), true, 0) {
            converter.nodes.push(damage.node());
        }
    }
    converter.nodes
}

/// The attributes and function clauses of a module or header.
pub(crate) fn parse_forms(text: &str) -> Vec<Node> {
    parse_in_pieces(text).unwrap_or_else(|| parse_with_recovery(text))
}

/// The forms of an intact text, about one to a parse: a small tree stays in the processor's cache,
/// and the comments between forms need no parsing. A wrong cut shows as an error, and gives `None`.
fn parse_in_pieces(text: &str) -> Option<Vec<Node>> {
    thread_local!(static REPEATS: RefCell<Repeats> = RefCell::default());
    let (mut nodes, mut offset) = (Vec::new(), 0);
    while offset < text.len() {
        offset += blank_prefix(&text[offset..]);
        let (text, start) = (first_piece(&text[offset..]), offset as u32);
        offset += text.len();
        if !is_unread(text) {
            let piece = Piece { text, start };
            let parse =
                |shape: Option<&Shape>, nodes: &mut Vec<Node>| parse_piece(piece, shape, nodes);
            REPEATS.with_borrow_mut(|repeats| repeats.add(piece, &mut nodes, parse))?;
        }
    }
    Some(nodes)
}

fn parse_piece(piece: Piece, shape: Option<&Shape>, nodes: &mut Vec<Node>) -> Option<()> {
    let tree = parse(shape.map_or(piece.text.as_bytes(), |shape| &shape.bytes));
    let root = tree.root_node();
    if root.has_error() {
        return None;
    }
    let mut converter = Converter::new(piece.text, piece.start as usize);
    (converter.nodes, converter.shape) = (std::mem::take(nodes), shape);
    let mut cursor = root.walk();
    for form in root.children(&mut root.walk()) {
        if !form.is_extra() {
            cursor.reset(is_form(form).then_some(form)?);
            converter.convert(&mut cursor, false, 0).ok()?;
        }
    }
    *nodes = converter.nodes;
    Some(())
}

fn parse_with_recovery(text: &str) -> Vec<Node> {
    let tree = parse(text);
    let root = tree.root_node();
    let mut converter = Converter::new(text, 0);
    // The start of the text that no intact form has covered yet, and whether it holds an error.
    let (mut covered, mut is_damaged) = (0, root.is_error());
    let mut cursor = root.walk();
    for form in root.children(&mut root.walk()).filter(|_| !root.is_error()) {
        // The grammar lets a clause end without its separator, and so cuts `S?RECORD.field` in two.
        let is_cut = || {
            text[form.end_byte()..].starts_with(|next: char| !next.is_whitespace() && next != '%')
        };
        if form.has_error() || !(form.is_extra() || (is_form(form) && !is_cut())) {
            is_damaged = true;
        } else if !form.is_extra() && (!is_damaged || form.start_position().column == 0) {
            if std::mem::take(&mut is_damaged) {
                recover(text, covered..form.start_byte(), &mut converter.nodes);
            }
            cursor.reset(form);
            if let Err(damage) = converter.convert(&mut cursor, false, 0) {
                converter.nodes.push(damage.node());
            }
            covered = form.end_byte();
        }
    }
    if is_damaged {
        recover(text, covered..text.len(), &mut converter.nodes);
    }
    converter.nodes
}

/// The grammar also accepts a file of expressions, which an error can make a module look like.
fn is_form(node: tree_sitter::Node) -> bool {
    matches!(
        grammar::rule(node.kind_id()),
        Rule::Keep(Kind::Attribute(_)) | Rule::NamedAttribute | Rule::Skip | Rule::Unwrap
    )
}

/// Parses each form of a damaged range alone, since tree-sitter's recovery can swallow its neighbours.
fn recover(text: &str, range: Range<usize>, forms: &mut Vec<Node>) {
    let (mut start, mut end) = (range.start, range.start);
    let mut is_after_form = false;
    for line in text[range].split_inclusive('\n') {
        if is_after_form
            && line.starts_with(|first: char| first.is_lowercase() || "-?'".contains(first))
        {
            recover_form(&text[start..end], start, forms);
            start = end;
        }
        end += line.len();
        let code = line.split('%').next().unwrap_or_default().trim_end();
        if !code.is_empty() {
            is_after_form = [code, line.trim_end()]
                .iter()
                .any(|code| code.ends_with(['.', ';']));
        }
    }
    recover_form(&text[start..end], start, forms);
}

fn recover_form(text: &str, offset: usize, forms: &mut Vec<Node>) {
    let skipped = blank_prefix(text);
    let (text, offset) = (text[skipped..].trim_end(), offset + skipped);
    if text.is_empty() {
        return;
    }
    let tree = parse_with_old_atoms(text);
    let root = tree.root_node();
    let mut converter = Converter::new(text, offset);
    let mut damage = root.is_error().then(|| Damage(converter.extent(root)));
    for form in root.named_children(&mut root.walk()) {
        if damage.is_none() {
            damage = if form.is_extra() || is_form(form) {
                converter.convert(&mut form.walk(), true, 0).err()
            } else {
                Some(Damage(converter.extent(form)))
            };
        }
    }
    let (mut nodes, whole) = (
        std::mem::take(&mut converter.nodes),
        Extent {
            start: offset as u32,
            end: (offset + text.len()) as u32,
        },
    );
    let is_damaged = root.has_error() || damage.is_some();
    match damage {
        Some(damage) if nodes.is_empty() => nodes.extend(stand_in(text, whole, &damage)),
        Some(damage) => nodes.push(damage.node()),
        None => {}
    }
    // The error may go once the macros are expanded, for which the preprocessor needs the whole text.
    let is_code = !text.starts_with('-') || text.starts_with("-record");
    match is_damaged && ((is_code && text.contains('?')) || is_bare_attribute(text)) {
        true => forms.push(Node::new(Kind::Clauses, whole, nodes)),
        false => forms.append(&mut nodes),
    }
}

/// Whether it is a list in an attribute without parentheses, such as `-export[f/1].`
pub(crate) fn is_bare_attribute(text: &str) -> bool {
    let name = text.strip_prefix('-').map(|text| {
        text.trim_start_matches(|character: char| {
            character.is_ascii_lowercase() || character == '_'
        })
    });
    name.is_some_and(|rest| rest.trim_start().starts_with('['))
}

/// Before release 27, `maybe` and `else` were ordinary atoms. Their disguises have the same length,
/// so the tree still fits the text.
fn parse_with_old_atoms(text: &str) -> Tree {
    let tree = parse(text);
    if !tree.root_node().has_error() {
        return tree;
    }
    let disguised = text
        .replace("maybe", "mayb_")
        .replace("else", "els_")
        .replace("orels_", "orelse");
    let retried = (disguised != text).then(|| parse(&disguised));
    retried
        .filter(|tree| !tree.root_node().has_error())
        .unwrap_or(tree)
}

/// What is left of a form that cannot be parsed.
fn stand_in(text: &str, whole: Extent, damage: &Damage) -> Option<Node> {
    let is_separator = |character: char| !(character.is_alphanumeric() || "_@".contains(character));
    let mut words = text.split(is_separator).filter(|word| !word.is_empty());
    let node = |kind, children| Node::new(kind, whole, children);
    let name = |word: &str| Node::leaf(Kind::Atom(word.into()), Extent::default());
    match (text.starts_with('-'), words.next(), words.next()) {
        (true, Some("doc" | "moduledoc" | "nominal" | "opaque" | "spec" | "type"), _) => None,
        // A macro need not be a whole expression, and is a gap only where it is used.
        (true, Some("define"), Some(macro_name)) => {
            let cause =
                format!("The definition of the macro {macro_name} cannot be parsed on its own.");
            let body = Node::unreadable(deadlock_model::GapKind::Syntax, &cause, damage.0);
            let head = node(Kind::MacroHead, vec![name(macro_name)]);
            Some(node(Kind::Attribute("define".into()), vec![head, body]))
        }
        // The name tells which function lost a clause.
        (false, Some(function), _) => Some(Node {
            children: vec![name(function)],
            ..damage.node()
        }),
        _ => Some(damage.node()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_same_as_whole(text: &str) {
        let (pieces, whole) = (parse_forms(text), parse_with_recovery(text));
        assert_eq!(format!("{pieces:?}"), format!("{whole:?}"));
    }

    #[test]
    fn pieces_give_the_tree_of_the_whole_text() {
        let text = "%% f.\n\nf(1) -> one; % first.\nf(_) ->\n    {é, $.}.\r\n".repeat(3);
        assert!(first_piece(&text).len() < text.len());
        assert_eq!(parse_in_pieces(&text).unwrap().len(), 6);
        assert_same_as_whole(&text);
    }

    #[test]
    fn clauses_of_one_shape_keep_their_own_values_and_places() {
        let clause = |n: usize| {
            format!(
                "f({n}, V{n}) -> {{a{n}, \"{n}\", ${}, 0.{n}, V{n}}};\n",
                n % 10
            )
        };
        let text = String::from_iter((0..30).map(clause)) + "f(_, _) -> [$\\10, $\\17].\n";
        assert_eq!(first_piece(&text), clause(0));
        assert_eq!(parse_in_pieces(&text).unwrap().len(), 31);
        assert_same_as_whole(&text);
    }

    #[test]
    fn a_keyword_or_a_broken_number_is_not_taken_for_its_lookalike() {
        let known = "f(X) -> [X, bar, 16#ff, $a, ~b\"x\"];\n".repeat(3);
        for (part, other) in [
            ("bar", "end"),
            ("16#ff", "16#_f"),
            ("$a", "$ab"),
            ("~b", "~s"),
        ] {
            assert_eq!(parse_forms(&known).len(), 3);
            let text = known.replace(part, other);
            assert_same_as_whole(&text);
        }
    }

    #[test]
    fn layout_comments_and_quotes_do_not_leak_between_pieces_of_one_shape() {
        let text = r#"-define(A, {'x', "%", $%}).
-define(B,{ 'y z', "\"", $\n } ).
-define(C, {'é', % "
    "é", $" }).
-own(1).
-own(2).
-other(3).
-export([f/1, g/2]).
-export([h/3,i/4]).
-export([ j/5 , k/6 ]).
"#;
        assert_eq!(parse_in_pieces(text).unwrap().len(), 9);
        assert_same_as_whole(text);
    }

    #[test]
    #[ignore = "needs ERLANG_SOURCES, a folder such as OTP's lib"]
    fn real_code_gives_the_same_tree_in_pieces() {
        let folder = std::env::var("ERLANG_SOURCES").unwrap();
        let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
        let sources = entries.filter(|entry| entry.path().extension() == Some("erl".as_ref()));
        let texts = sources.map(|entry| deadlock_model::read_text(entry.path()).unwrap());
        // Compiler options that do not matter are left out of the pieces.
        let is_kept = |node: &Node| {
            node.kind != Kind::Attribute("compile".into())
                && node.kind != Kind::Attribute("dialyzer".into())
        };
        let compared = texts.map(|text| {
            let [pieces, whole] = [parse_forms(&text), parse_with_recovery(&text)]
                .map(|forms| Vec::from_iter(forms.into_iter().filter(is_kept)));
            assert_eq!(pieces.len(), whole.len());
            for (node, other) in pieces.iter().zip(&whole) {
                assert_eq!(format!("{node:?}"), format!("{other:?}"));
            }
        });
        assert!(compared.count() > 0);
    }

    #[test]
    fn only_the_compiler_options_that_matter_are_parsed() {
        let count = |text| parse_forms(text).len();
        assert_eq!(count("-compile({inline, f/1}).\n"), 0);
        assert_eq!(count("-compile([inline,\n  export_all]).\n"), 1);
        assert_eq!(count("-compile({parse_transform, own}).\n"), 1);
        assert_eq!(count("-compile(?OPTIONS).\n"), 1);
        assert_eq!(count("-compile(inline). f() -> ok.\n"), 2);
    }

    #[test]
    fn a_cut_inside_a_string_changes_nothing() {
        let code = "g() -> receive never -> ok end.\n".repeat(3);
        for quote in ["\"", "\"\"\""] {
            let text = format!("f() -> {quote}\n{code}{quote}.\n");
            assert_eq!(parse_forms(&text).len(), 1);
            assert_same_as_whole(&text);
        }
    }
}
