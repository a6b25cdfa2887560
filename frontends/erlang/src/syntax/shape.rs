//! What the grammar sees of a piece of text. Two pieces of one shape have the same tree, and the
//! shape is the cheapest of them to parse.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::grammar;

/// The text with a short stand-in for each name, literal and run of blanks and comments.
#[derive(Default)]
pub(super) struct Shape {
    pub bytes: Vec<u8>,
    /// For each byte, where its token starts and ends in the text.
    tokens: Vec<(u32, u32)>,
}

pub(super) fn is_keyword(word: &[u8]) -> bool {
    static KEYWORDS: LazyLock<FxHashSet<Vec<u8>>> = LazyLock::new(|| {
        let language = grammar::language();
        let tokens = (0..language.node_kind_count() as u16)
            .filter(|id| !language.node_kind_is_named(*id))
            .filter_map(|id| language.node_kind_for_id(id));
        tokens.map(|token| token.as_bytes().to_vec()).collect()
    });
    KEYWORDS.contains(word)
}

impl Shape {
    /// `None` where more matters than a shape has, as in sigils, triple quotes and long escapes.
    pub fn read(&mut self, text: &str) -> Option<()> {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        self.bytes.clear();
        self.tokens.clear();
        let mut at = 0;
        while let rest @ [first, ..] = &text.as_bytes()[at..] {
            let (length, stand_in): (usize, &[u8]) = match first {
                b' ' | b'\t' | b'\r' | b'\n' | b'%' => {
                    let length = blanks(rest);
                    let is_needless = matches!(self.bytes.last(), Some(b',' | b'(' | b'[' | b'{'))
                        || matches!(rest.get(length), Some(b',' | b')' | b']' | b'}'));
                    (length, if is_needless { b"" } else { b" " })
                }
                b'A'..=b'Z' | b'_' => (run(rest, is_in_word), b"A"),
                b'a'..=b'z' => {
                    let word = &rest[..run(rest, is_in_word)];
                    (word.len(), if is_keyword(word) { word } else { b"a" })
                }
                b'0'..=b'9' => {
                    let number = &rest[..run(rest, |byte| is_in_word(byte) || *byte == b'#')];
                    let is_whole = number.iter().all(u8::is_ascii_digit);
                    (number.len(), if is_whole { b"0" } else { number })
                }
                b'"' if !rest.starts_with(br#"""""#) => (quoted(rest)?, br#""a""#),
                b'\'' => {
                    let atom = &rest[..quoted(rest)?];
                    let is_kept = is_keyword(&atom[1..atom.len() - 1]);
                    (atom.len(), if is_kept { atom } else { b"'a'" })
                }
                b'$' => match rest {
                    [_, b'\\', b'0'..=b'9' | b'x' | b'^' | 128.., ..] => return None,
                    [_, b'\\', _, ..] => (3, b"$a"),
                    [_, byte @ ..128, ..] if *byte != b'\\' => (2, b"$a"),
                    _ => return None,
                },
                b'"' | b'~' => return None,
                _ => (1, &rest[..1]),
            };
            // The grammar may cut a token that is kept into several.
            let is_kept = stand_in.as_ptr() == rest.as_ptr();
            for (offset, byte) in (at as u32..).zip(stand_in) {
                self.bytes.push(*byte);
                self.tokens.push(match is_kept {
                    true => (offset, offset + 1),
                    false => (at as u32, (at + length) as u32),
                });
            }
            at += length;
        }
        Some(())
    }

    /// The part of the text that a part of the shape stands for.
    pub fn origin(&self, part: Range<usize>) -> Range<usize> {
        match &self.tokens[part] {
            [] => 0..0,
            all => all[0].0 as usize..all[all.len() - 1].1 as usize,
        }
    }

    /// The converse of [`Self::origin`].
    pub fn part_for(&self, text: Range<usize>) -> Range<usize> {
        let start = (self.tokens).partition_point(|token| (token.0 as usize) < text.start);
        start
            ..self
                .tokens
                .partition_point(|token| token.1 as usize <= text.end)
    }
}

fn run(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(byte)).count()
}

/// The length of the blanks and comments at the start.
fn blanks(bytes: &[u8]) -> usize {
    let mut at = 0;
    loop {
        match bytes.get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            Some(b'%') => at += run(&bytes[at..], |byte| *byte != b'\n'),
            _ => return at,
        }
    }
}

/// The length of the string or quoted atom at the start.
fn quoted(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match bytes.get(at..)? {
            [] | [b'\\', b'^', ..] => return None,
            [b'\\', ..] => at += 2,
            [byte, ..] if *byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(text: &str) -> Option<String> {
        let mut shape = Shape::default();
        shape.read(text)?;
        String::from_utf8(shape.bytes).ok()
    }

    #[test]
    fn names_literals_and_blanks_go_and_keywords_stay() {
        let text = "go(Pid,  12 ) % why\n when _X, \"%\\\"\", $%, 'it\\'s'";
        assert_eq!(shape(text).unwrap(), r#"a(A,0) when A,"a",$a,'a'"#);
        for kept in [
            "maybe",
            "andalso",
            "'spec'",
            "<<A/unit:0>>",
            "$aor",
            "16#_f",
        ] {
            assert_eq!(shape(kept).unwrap(), kept);
        }
    }

    #[test]
    fn what_the_grammar_must_judge_has_no_shape() {
        for text in [
            "~s{%}",
            "\"\"\"\na\n\"\"\"",
            "\"open",
            r"$\x41",
            r#""\^"""#,
            "$",
        ] {
            assert_eq!(shape(text), None, "{text}");
        }
    }
}
