//! What a summary keeps of a source file. Every place stays at its offset, line and column.

use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use crate::input::languages::Language;
use crate::results::suppression::{MARK, restore_directives};

pub(crate) fn digest(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

fn blank(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .map(|character| match (character, character.len_utf8()) {
            ('\n' | '\r' | '\t', _) => character,
            (_, 1) => ' ',
            (_, 2) => '\u{a0}',
            (_, 3) => '\u{2002}',
            _ => '\u{1f78c}',
        })
}

fn by_line(text: &str, write: impl Fn(&str, &mut String)) -> Arc<str> {
    let mut outline = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match line.contains(MARK) {
            true => outline.push_str(line),
            false => write(line, &mut outline),
        }
    }
    outline.into()
}

/// The code is in the model, so only the layout and the suppression comments are left.
pub(crate) fn of_beam(file: &Path, text: &str) -> Arc<str> {
    let mut outline = blank(text).collect();
    restore_directives(text, Language::of_beam(file), &mut outline);
    outline.into()
}

/// What a generic or a dispatching call does depends on its users, so all but the comments is left.
pub(crate) fn of_ada(text: &str) -> Arc<str> {
    by_line(text, |line, outline| {
        let (code, comment) = line.split_at(deadlock_ada::comment_in(line).unwrap_or(line.len()));
        outline.push_str(code);
        if !comment.is_empty() {
            outline.push_str("--");
            outline.extend(blank(&comment[2..]));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_has_the_offsets_of_its_source() {
        let text = "é() -> \"€𝄞\".\r\n\t% secret\n";
        let offsets = |text: &str| Vec::from_iter(text.char_indices().map(|index| index.0));
        let outline = of_beam(Path::new("a.erl"), text);
        assert_eq!(offsets(&outline), offsets(text));
        assert!(!outline.chars().any(char::is_alphanumeric), "{outline}");
    }

    #[test]
    fn ada_loses_only_its_comments() {
        let text = "X := \"--\" & Character'('\"'); -- a \"b\nY := '-'; --c\n";
        let wanted = "X := \"--\" & Character'('\"'); --     \nY := '-'; -- \n";
        assert_eq!(&*of_ada(text), wanted);
    }
}
