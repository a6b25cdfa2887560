//! Runs tree-sitter, and rewrites the few legal forms that its grammar lacks.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use deadlock_model::{FileId, Gap, GapKind, Span};
use regex::{Captures, Regex};
use tree_sitter::{Parser, Tree};

use super::Node;
use super::compact::Compact;
use super::convert::Converter;

fn tree(text: &str) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            let language = tree_sitter_ada::LANGUAGE.into();
            parser.set_language(&language).expect("the grammar suits the runtime");
            RefCell::new(parser)
        };
    }
    PARSER
        .with_borrow_mut(|parser| parser.parse(text, None))
        .expect("nothing cancels a parse")
}

pub(crate) fn parse_and_drop(text: &str) {
    drop(tree(text));
}

/// The items at the top of a file, and its syntax errors.
pub(crate) fn parse(text: &str, file: FileId) -> (Vec<Node>, Vec<Gap>) {
    let compact = Compact::new(text);
    let mut parsed = tree(&compact.text);
    let mut dropped_marks = Vec::new();
    if parsed.root_node().has_error() {
        parsed = tree(&within_grammar(&compact.text, &parsed, &mut dropped_marks));
    }
    let (items, mut gaps) = Converter::new(text, &compact, file).convert(&parsed);
    gaps.extend(dropped_marks.into_iter().map(|mark| Gap {
        span: Span {
            file,
            start: compact.origin(mark.start),
            end: compact.origin(mark.end),
        },
        kind: GapKind::Construct,
        detail: "The range is not checked against this subtype.".into(),
    }));
    (items, gaps)
}

/// The same program at the same offsets: `!` becomes `|`, a pragma before an alternative goes,
/// and so does the subtype mark of a slice's range.
fn within_grammar(text: &str, failed: &Tree, dropped_marks: &mut Vec<Range<usize>>) -> String {
    static FORMS: LazyLock<Regex> = LazyLock::new(|| {
        let literal = r#""[^"\n]*"|'.'|--.*"#;
        let space = r"(?:\s|--.*)+";
        let pragmas = format!(r#"(?:pragma\s(?:{literal}|[^;])*;{space})+"#);
        let pattern = format!(
            r"(?i){literal}|(?<bar>!)|\b(?:select|or|is){space}(?<blank>{pragmas})(?:when|accept|delay|terminate)\b|\bselect{space}(?<before_call>{pragmas})|\bterminate\s*;{space}(?<after>{pragmas})|\((?<mark>\s*[\w.]+\s+range)\s+[^<\s][^(),]*\.\.[^(),]*\)"
        );
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let rewrite = |found: &Captures| {
        let whole = found.get_match();
        let mut text = whole.as_str().to_owned();
        if let Some(mark) = found.name("mark") {
            // The grammar knows this form everywhere but in a slice.
            let around = failed
                .root_node()
                .descendant_for_byte_range(whole.start(), whole.end());
            if around.is_some_and(|node| !node.has_error()) {
                return text;
            }
            dropped_marks.push(mark.range());
        }
        for (group, filler) in [
            ("bar", "|"),
            ("blank", " "),
            ("before_call", " "),
            ("after", " "),
            ("mark", " "),
        ] {
            if let Some(part) = found.name(group) {
                let range = part.start() - whole.start()..part.end() - whole.start();
                text.replace_range(range, &filler.repeat(part.len()));
            }
        }
        text
    };
    FORMS.replace_all(text, rewrite).into_owned()
}
