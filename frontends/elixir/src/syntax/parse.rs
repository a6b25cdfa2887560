//! Runs tree-sitter, and keeps a syntax error from spreading beyond its function.

use std::cell::RefCell;
use std::ops::Range;

use deadlock_beam::tree::Extent;
use deadlock_model::Name;
use tree_sitter::{Parser, Tree};

use super::Ast;
use super::convert::Converter;

const DEFINERS: [&str; 4] = ["def ", "defp ", "defmacro ", "defmacrop "];
/// What may go on a definition without being indented further.
const CONTINUATIONS: [&str; 8] = [")", "after", "catch", "do", "else", "end", "rescue", "when"];

pub(crate) struct Parsed {
    pub root: Ast,
    /// The clauses that are left out for a syntax error, each with the name of its function.
    pub damaged: Vec<(Extent, Name)>,
}

fn tree(text: &[u8]) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            let grammar = tree_sitter_elixir::LANGUAGE.into();
            parser.set_language(&grammar).expect("the grammar suits the runtime");
            RefCell::new(parser)
        };
    }
    PARSER
        .with_borrow_mut(|parser| parser.parse(text, None))
        .expect("nothing cancels a parse")
}

pub(crate) fn parse_and_drop(text: &str) {
    tree(text.as_bytes());
}

/// The grammar can read `info` at the start of a line as `in fo`, so it gets another first letter.
fn disambiguated(text: &str) -> Vec<u8> {
    let (mut bytes, mut offset) = (text.as_bytes().to_vec(), 0);
    for line in text.split_inclusive('\n') {
        let code = line.trim_ascii_start();
        let rest = ["and", "in", "or", "when"]
            .iter()
            .find_map(|own| code.strip_prefix(own));
        if rest.is_some_and(|own| {
            own.starts_with(|own: char| own.is_alphanumeric() || "_?".contains(own))
        }) {
            bytes[offset + line.len() - code.len()] = b'x';
        }
        offset += line.len();
    }
    bytes
}

pub(crate) fn parse(text: &str) -> Parsed {
    let mut rest = disambiguated(text);
    let (mut whole, mut damaged) = (tree(&rest), Vec::new());
    if whole.root_node().has_error() {
        for (range, name) in clauses(text) {
            if tree(&rest[range.clone()]).root_node().has_error() {
                let (start, end) = (range.start as u32, range.end as u32);
                damaged.push((Extent { start, end }, name));
                rest[range].fill(b' ');
            }
        }
        if !damaged.is_empty() {
            whole = tree(&rest);
        }
    }
    let root = Converter::new(text).convert(whole.root_node());
    Parsed { root, damaged }
}

/// The clauses of functions, as their indentation shows them.
fn clauses(text: &str) -> Vec<(Range<usize>, Name)> {
    let (mut found, mut offset): (Vec<(Range<usize>, Name)>, _) = (Vec::new(), 0);
    let mut open_indentation = None;
    for line in text.split_inclusive('\n') {
        let (code, indentation) = (line.trim(), line.len() - line.trim_start().len());
        let (start, end) = (offset + indentation, offset + indentation + code.len());
        offset += line.len();
        if code.is_empty() {
            continue;
        }
        let goes_on = |open: usize| {
            indentation > open
                || (indentation == open && CONTINUATIONS.iter().any(|own| code.starts_with(own)))
        };
        if let Some((clause, _)) = found.last_mut()
            && open_indentation.is_some_and(goes_on)
        {
            clause.end = end;
            continue;
        }
        let head = DEFINERS.iter().find_map(|own| code.strip_prefix(own));
        open_indentation = head.map(|_| indentation);
        let is_in_name = |own: char| own.is_alphanumeric() || "_?!".contains(own);
        let name = head.and_then(|own| own.trim_start().split(|own| !is_in_name(own)).next());
        found.extend(name.map(|own| (start..end, own.into())));
    }
    found
}
